package scenario_test

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"strings"
	"testing"

	"redlane/engine/scenario"
)

// firstLink was made by zlib. Links never expire, so it must open in every release.
const firstLink = "https://example.com/r/#s1=U1Z4snfB06V7ubgSEhKKUlMyi7kS7RQCPP3cuQL8gQRQlAsA"

func TestLinksOpen(t *testing.T) {
	const want = "# 你好\n\n```redis\na> PING\nPONG\n```\n"
	ours, _ := scenario.Link(want)
	wrapped := firstLink[:40] + "%20" + firstLink[40:]
	for _, link := range []string{firstLink, ours, firstLink + ").", firstLink + "%3D", firstLink + "。", wrapped} {
		if got, err := scenario.OpenLink(link); got != want || err != nil {
			t.Errorf("%s holds %q, %v", link, got, err)
		}
	}
}

func TestEveryCutOfALinkSaysSo(t *testing.T) {
	link, _ := scenario.Link(clean)
	for end := len("#s1="); end < len(link); end++ {
		if _, err := scenario.OpenLink(link[:end]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%d of %d characters: %v", end, len(link), err)
		}
	}
}

func TestLinkLimit(t *testing.T) {
	largest := strings.Repeat("x", scenario.MaxLinked)
	link, _ := scenario.Link(largest)
	if got, err := scenario.OpenLink(link); err != nil || got != largest {
		t.Errorf("the largest file: %v", err)
	}
	if _, err := scenario.Link(largest + "x"); err == nil {
		t.Error("a larger file got a link")
	}
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestSpeed)
	_, _ = w.Write([]byte(largest + largest))
	_ = w.Flush() // With no end to the stream, only a reader that stops early finds it too large.
	if _, err := scenario.OpenLink("#s1=" + base64.RawURLEncoding.EncodeToString(packed.Bytes())); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("a larger link: %v", err)
	}
}

func FuzzOpenLink(f *testing.F) {
	f.Add(firstLink)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = scenario.OpenLink(text)
		link, _ := scenario.Link(text)
		if back, err := scenario.OpenLink(link); err != nil || back != text {
			t.Fatal(back, err)
		}
	})
}
