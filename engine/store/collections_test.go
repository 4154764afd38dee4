package store

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"redlane/engine/internal/property"
	"redlane/engine/wire"
)

// tightLimits makes a few dozen operations cross every change of encoding.
var tightLimits = Limits{HashEntries: 8, HashValue: 20, IntsetEntries: 10, SetEntries: 12, SetValue: 20, ListSize: 6, SparseBytes: 60}

var anyElement = rapid.OneOf(
	rapid.Map(rapid.IntRange(-8, 8), strconv.Itoa),
	rapid.Map(rapid.Int(), strconv.Itoa),
	rapid.SampledFrom([]string{"", "a", "b", "c", "007", strings.Repeat("long", 20)}),
)

func encodingOf(v Value) []byte {
	var w wire.Writer
	Encode(&w, v)
	return w.Bytes
}

// reloaded returns v after a round trip, and checks that nothing was lost. As Decode
// counts the bytes afresh, it also checks the count that v kept as it changed.
func reloaded[V Value](t rapid.TB, v V) V {
	r := wire.NewReader(encodingOf(v))
	decoded := Decode(r)
	if err := r.Finish(); err != nil {
		t.Fatalf("decoding: %v", err)
	}
	if !bytes.Equal(encodingOf(decoded), encodingOf(v)) || decoded.Bytes() != v.Bytes() {
		t.Fatalf("a round trip changed the value: %d bytes became %d", v.Bytes(), decoded.Bytes())
	}
	return decoded.(V)
}

func TestListBehavesAsASlice(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		list, model := &List{}, []string{}
		// atHead lets the model treat either end as the head.
		atHead := func(t *rapid.T, change func(End)) {
			end := End(rapid.Bool().Draw(t, "tail"))
			if end == Tail {
				slices.Reverse(model)
				defer func() { slices.Reverse(model) }()
			}
			change(end)
		}
		t.Repeat(map[string]func(*rapid.T){
			"push": func(t *rapid.T) {
				atHead(t, func(end End) {
					for _, element := range rapid.SliceOfN(anyElement, 1, 100).Draw(t, "elements") {
						list.Push(end, element)
						model = slices.Insert(model, 0, element)
					}
				})
			},
			"pop": func(t *rapid.T) {
				atHead(t, func(end End) {
					for range rapid.IntRange(0, len(model)).Draw(t, "count") {
						if got := list.Pop(end); got != model[0] {
							t.Fatalf("popped %q, want %q", got, model[0])
						}
						model = model[1:]
					}
				})
			},
			"insert": func(t *rapid.T) {
				index, element := rapid.IntRange(0, len(model)).Draw(t, "index"), anyElement.Draw(t, "element")
				list.Insert(index, element)
				model = slices.Insert(model, index, element)
			},
			"set": func(t *rapid.T) {
				if len(model) == 0 {
					t.Skip()
				}
				index := rapid.IntRange(0, len(model)-1).Draw(t, "index")
				model[index] = anyElement.Draw(t, "element")
				list.Set(index, model[index])
			},
			"remove": func(t *rapid.T) {
				atHead(t, func(end End) {
					element, limit, want := anyElement.Draw(t, "element"), rapid.IntRange(1, 4).Draw(t, "limit"), 0
					for ; want < limit && slices.Contains(model, element); want++ {
						at := slices.Index(model, element)
						model = slices.Delete(model, at, at+1)
					}
					if got := list.Remove(end, element, limit); got != want {
						t.Fatalf("removed %d, want %d", got, want)
					}
				})
			},
			"reload": func(t *rapid.T) { list = reloaded(t, list) },
			"": func(t *rapid.T) {
				got := make([]string, list.Len())
				for i := range got {
					got[i] = list.At(i)
				}
				if !slices.Equal(got, model) {
					t.Fatalf("list is %q, want %q", got, model)
				}
			},
		})
	})
}

func TestSetBehavesAsAMap(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		set, model := NewSet(), map[string]bool{}
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				member := anyElement.Draw(t, "member")
				if set.Add(member, &tightLimits) == model[member] {
					t.Fatalf("Add misjudged whether %q is new", member)
				}
				model[member] = true
			},
			"remove": func(t *rapid.T) {
				member := anyElement.Draw(t, "member")
				if set.Remove(member) != model[member] || set.Has(member) {
					t.Fatalf("Remove mishandled %q", member)
				}
				delete(model, member)
			},
			"reload": func(t *rapid.T) { set = reloaded(t, set) },
			"": func(t *rapid.T) {
				got := map[string]bool{}
				for i := range set.Len() {
					got[set.At(i)] = set.Has(set.At(i))
					if set.Encoding() == Intset && i > 0 && set.intAt(i-1) >= set.intAt(i) {
						t.Fatalf("an intset has %s before %s", set.At(i-1), set.At(i))
					}
				}
				if !maps.Equal(got, model) || set.Len() != len(model) {
					t.Fatalf("set is %v, want %v", got, model)
				}
			},
		})
	})
}

func TestHashBehavesAsAMapWithDeadlines(t *testing.T) {
	type entry struct {
		text     string
		deadline int64
	}
	property.Check(t, func(t *rapid.T) {
		hash, model := &Hash{}, map[string]entry{}
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				name, text, keep := anyElement.Draw(t, "name"), anyElement.Draw(t, "text"), rapid.Bool().Draw(t, "keep")
				old, existed := model[name]
				if hash.Set(name, text, keep, &tightLimits) == existed {
					t.Fatalf("Set misjudged whether %q is new", name)
				}
				if !keep {
					old.deadline = 0
				}
				model[name] = entry{text, old.deadline}
			},
			"delete": func(t *rapid.T) {
				name := anyElement.Draw(t, "name")
				if _, existed := model[name]; hash.Delete(name) != existed {
					t.Fatalf("Delete misjudged whether %q existed", name)
				}
				delete(model, name)
			},
			"deadline": func(t *rapid.T) {
				if len(model) == 0 {
					t.Skip()
				}
				name, _ := hash.At(rapid.IntRange(0, len(model)-1).Draw(t, "index"))
				model[name] = entry{model[name].text, rapid.Int64Range(0, 9).Draw(t, "deadline")}
				hash.SetDeadline(name, model[name].deadline)
			},
			"expire": func(t *rapid.T) {
				now := rapid.Int64Range(0, 5).Draw(t, "now")
				hash.Expire(now)
				maps.DeleteFunc(model, func(_ string, e entry) bool { return e.deadline != 0 && e.deadline <= now })
			},
			"reload": func(t *rapid.T) { hash = reloaded(t, hash) },
			"": func(t *rapid.T) {
				got, deadlines := map[string]entry{}, []int64{}
				for i := range hash.Len() {
					name, field := hash.At(i)
					got[name] = entry{field.Text(), hash.Find(name).Deadline()}
					if field.Deadline() != 0 {
						deadlines = append(deadlines, field.Deadline())
						if hash.Encoding() != Hashtable && (len(deadlines) != i+1 || !slices.IsSorted(deadlines)) {
							t.Fatalf("a small hash has %q out of the order of deadlines", name)
						}
					}
				}
				if !maps.Equal(got, model) {
					t.Fatalf("hash is %v, want %v", got, model)
				}
				slices.Sort(deadlines)
				if want := append(deadlines, 0)[0]; hash.NextExpiry() != want {
					t.Fatalf("next expiry is %d, want %d", hash.NextExpiry(), want)
				}
			},
		})
	})
}

func TestHyperLogLogLayoutsAgree(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		limits := Limits{SparseBytes: rapid.Int64Range(0, 9000).Draw(t, "limit")}
		sparse, dense := NewHyperLogLog(), NewHyperLogLog()
		dense.densify()
		// Crowded registers make runs split and join.
		for range rapid.IntRange(0, 200).Draw(t, "count") {
			index := (rapid.IntRange(-20, 100).Draw(t, "index") + hllRegisters) % hllRegisters
			value := rapid.SampledFrom([]uint8{1, 1, 1, 1, 2, 2, 3, 32}).Draw(t, "value")
			got, ok := sparse.raise(index, value, &limits)
			if want, _ := dense.raise(index, value, &limits); got != want || !ok {
				t.Fatalf("raising register %d to %d gave %v, %v", index, value, got, ok)
			}
		}
		var got, want Registers
		if !sparse.MergeInto(&got) || !dense.MergeInto(&want) || got != want {
			t.Fatal("the layouts hold different registers")
		}
	})
}

// FuzzDecodeAndUse gives Decode a stranger's bytes, as RESTORE does, and then uses what it accepts.
func FuzzDecodeAndUse(f *testing.F) {
	list, hash, set, hll := &List{}, &Hash{}, NewSet(), NewHyperLogLog()
	for _, element := range []string{"3", "1", "2"} {
		list.Push(Tail, element)
		hash.Set(element, element, false, &tightLimits)
		set.Add(element, &tightLimits)
		hll.Add(element, &tightLimits)
	}
	hash.SetDeadline("1", 5)
	for _, v := range []Value{list, hash, set, hll.String} {
		f.Add(encodingOf(v))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := wire.NewReader(data)
		value := Decode(r)
		if r.Finish() != nil {
			return
		}
		switch v := value.(type) {
		case *List:
			v.Insert(v.Len()/2, "2")
			v.Remove(Tail, "2", 2)
		case *Hash:
			v.Set("2", "x", false, &tightLimits)
			v.SetDeadline("2", 7)
			v.Expire(6)
		case *Set:
			v.Add("2", &tightLimits)
			v.Remove("1")
		case *String:
			if h, ok := AsHyperLogLog(v); ok {
				var registers Registers
				h.Add("x", &tightLimits)
				h.MergeInto(&registers)
				registers.Estimate()
			}
		}
		reloaded(t, value)
	})
}
