package store

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestScanMissesNoKeyThatStays(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := 1 + random.IntN(4*maxOrdered)
		var dict Dict[int]
		unseen := map[string]bool{}
		for i := range size {
			dict.Put(strconv.Itoa(i))
			unseen[strconv.Itoa(i)] = true
		}
		for cursor, first := uint64(0), true; first || cursor != 0; first = false {
			var items []*Item[int]
			items, cursor = dict.Scan(cursor, 1+random.IntN(30))
			for _, item := range items {
				delete(unseen, item.Key)
			}
			for range random.IntN(200) {
				key := strconv.Itoa(random.IntN(size))
				dict.Delete(key)
				delete(unseen, key)
			}
			dict.Put(strconv.Itoa(size + random.IntN(size)))
		}
		if len(unseen) > 0 {
			t.Fatalf("seed %d: the scan missed %v", seed, unseen)
		}
		for _, item := range dict.Items() {
			if dict.Find(item.Key) != item {
				t.Fatalf("seed %d: %q is listed but not found", seed, item.Key)
			}
		}
	}
}

func TestSmallDictKeepsItsOrder(t *testing.T) {
	var dict Dict[int]
	for _, key := range "abcdefghijkl" {
		dict.Put(string(key))
	}
	dict.Delete("c")
	dict.Put("a")
	dict.Put("c")
	order := ""
	for _, item := range dict.Items() {
		order += item.Key
	}
	if order != "abdefghijklc" {
		t.Fatal(order)
	}
}

func TestKeysThatDifferInOneByteAreToldApart(t *testing.T) {
	for size := 1; size <= 40; size++ {
		key := strings.Repeat("k", size)
		for at := range size {
			other := key[:at] + "x" + key[at+1:]
			if equal(key, other) || !equal(other, strings.Clone(other)) || equal(key, key[1:]) {
				t.Errorf("%q and %q are compared wrongly", key, other)
			}
			if hashOf(key) == hashOf(other) && hashOf(key) == hashOf(key[:at]+"y"+key[at+1:]) {
				t.Errorf("the hash of %d bytes ignores byte %d", size, at)
			}
		}
	}
}

// Were there a change that a later one cancels for every seed, n of them in a row would make 2ⁿ keys collide.
func TestNoChangeOfAFewBitsCancelsItself(t *testing.T) {
	const bits = 8 * 24
	collides := func(filler string, flips ...int) bool {
		key := strings.Repeat(filler, bits/8)
		changed := []byte(key)
		for _, bit := range flips {
			changed[bit/8] ^= 1 << (bit % 8)
		}
		return hashOf(string(changed)) == hashOf(key)
	}
	for a := range bits {
		for b := range a {
			for c := range b {
				if collides("k", a, b, c) && collides("x", a, b, c) {
					t.Fatalf("bits %d, %d and %d cancel each other", c, b, a)
				}
			}
		}
	}
}
