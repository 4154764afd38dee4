package redis_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"redlane/engine/scenario"
)

// TestTranscripts plays every scenario in testdata. Their replies come from real Redis:
//
//	redlane run --against HOST:PORT --flush --update FILE
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.md")
	if len(paths) == 0 {
		t.Fatal("no transcripts")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".md"), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			file, err := scenario.Parse(string(source))
			if err == nil {
				err = file.Runnable()
			}
			if err != nil {
				t.Fatal(err)
			}
			engine := scenario.NewEngine()
			defer engine.Close()
			results, err := scenario.Play(file, engine)
			if err != nil {
				t.Fatal(err)
			}
			for _, result := range results {
				if result.Differs {
					t.Error("\n" + result.Report(path))
				} else if !result.Checked && result.Step.Kind == scenario.Send {
					t.Error("no reply is recorded for\n" + result.Report(path))
				}
			}
		})
	}
}
