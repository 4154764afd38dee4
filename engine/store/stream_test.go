package store

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"redlane/engine/internal/property"
	"redlane/engine/wire"
)

func smallNodes() *Limits {
	limits := DefaultLimits()
	limits.StreamNodeEntries, limits.IdempotencyIDs = 3, 2
	return &limits
}

// streamModel is a stream with one group, in the plainest form.
type streamModel struct {
	ids     []StreamID
	pending []StreamID // oldest delivery first
}

func without(ids []StreamID, id StreamID) []StreamID {
	return slices.DeleteFunc(ids, func(other StreamID) bool { return other == id })
}

func TestStreamBehavesAsASlice(t *testing.T) {
	someID := rapid.Map(rapid.Uint64Range(1, 40), func(n uint64) StreamID { return StreamID{Millis: n} })
	property.Check(t, func(t *rapid.T) {
		s, model, now := NewStream(smallNodes()), streamModel{}, int64(0)
		s.AddGroup("g", MaxStreamID(), UnknownCount).AddConsumer("ann", now)
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				for range rapid.IntRange(1, 8).Draw(t, "count") {
					id := StreamID{Millis: s.LastID.Millis + 1}
					s.Add(id, []string{"id", id.String()}, smallNodes())
					model.ids = append(model.ids, id)
				}
			},
			"delete": func(t *rapid.T) {
				id := someID.Draw(t, "id")
				if s.Delete(id) != slices.Contains(model.ids, id) {
					t.Fatalf("Delete(%v) is wrong", id)
				}
				model.ids = without(model.ids, id)
			},
			"trim": func(t *rapid.T) {
				trim := Trim{ByID: true, MinID: someID.Draw(t, "id"), References: References(rapid.IntRange(0, 2).Draw(t, "references"))}
				s.Trim(trim)
				model.ids = slices.DeleteFunc(model.ids, func(id StreamID) bool {
					if id.Before(trim.MinID) && trim.References == DeleteReferences {
						model.pending = without(model.pending, id)
					}
					return id.Before(trim.MinID) && (trim.References == KeepReferences || !slices.Contains(model.pending, id))
				})
			},
			"deliver": func(t *rapid.T) {
				now += rapid.Int64Range(0, 1).Draw(t, "later")
				id := someID.Draw(t, "id")
				s.Group("g").Assign(id, s.Group("g").Consumer("ann"), now)
				model.pending = append(without(model.pending, id), id)
			},
			"acknowledge": func(t *rapid.T) {
				id := someID.Draw(t, "id")
				s.Group("g").Acknowledge(id)
				model.pending = without(model.pending, id)
			},
			"reload": func(t *rapid.T) { s = reloaded(t, s) },
			"":       func(t *rapid.T) { model.check(t, s, someID.Draw(t, "first"), someID.Draw(t, "last")) },
		})
		s.Trim(Trim{})
		if s.RemoveGroup(s.Group("g")); s.Bytes() != streamOverhead || len(s.holders) > 0 {
			t.Fatalf("an emptied stream counts %d bytes and holds %v", s.Bytes(), s.holders)
		}
	})
}

func (m streamModel) check(t *rapid.T, s *Stream, first, last StreamID) {
	want := slices.DeleteFunc(slices.Clone(m.ids), func(id StreamID) bool { return id.Before(first) || last.Before(id) })
	for _, reverse := range []bool{false, true} {
		var got []StreamID
		for entry := range s.Range(first, last, reverse) {
			if got = append(got, entry.ID); entry.Fields[1] != entry.ID.String() {
				t.Fatalf("%v holds %q", entry.ID, entry.Fields)
			}
		}
		if !slices.Equal(got, want) || s.Len() != len(m.ids) {
			t.Fatalf("%v to %v is %v of %d, want %v of %d", first, last, got, s.Len(), want, len(m.ids))
		}
		slices.Reverse(want)
	}
	var byAge []StreamID
	g := s.Group("g")
	for d := range g.ByAge() {
		if byAge = append(byAge, d.ID); g.Pending.Find(d.ID) != d || d.Owner.Pending.Find(d.ID) != d {
			t.Fatalf("%v is not on every list", d.ID)
		}
	}
	if !slices.Equal(byAge, m.pending) || g.Pending.Len() != len(byAge) || g.Consumer("ann").Pending.Len() != len(byAge) {
		t.Fatalf("pending %v, want %v", byAge, m.pending)
	}
}

func TestIdempotencyLetsGoOfProducersThatLeft(t *testing.T) {
	memory := &NewStream(smallNodes()).Idempotency
	for now := int64(1); now < 10_000_000; now += 1000 {
		id := StreamID{Millis: uint64(now)}
		memory.Remember(id.String(), "hello", id, now)
	}
	if kept := memory.producers.Len(); kept > 10*int(memory.Seconds) {
		t.Fatalf("%d producers are kept, of whom %d are recent", kept, memory.Seconds)
	}
}

// FuzzDecodeOrdered puts whatever RESTORE would accept to use.
func FuzzDecodeOrdered(f *testing.F) {
	z, s := new(SortedSet), NewStream(smallNodes())
	g := s.AddGroup("g", StreamID{}, 0)
	for i, name := range []string{"a", "b", "c", "d"} {
		id := StreamID{Millis: uint64(i + 1)}
		z.Set(name, float64(i), smallNodes())
		s.Add(id, []string{name, "v"}, smallNodes())
		s.Idempotency.Remember("p", name, id, 0)
		g.Assign(id, g.AddConsumer(name, 0), 5)
	}
	f.Add(encodingOf(z))
	f.Add(encodingOf(s))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := wire.NewReader(data)
		value := Decode(r)
		if r.Finish() != nil {
			return
		}
		switch v := value.(type) {
		case *SortedSet:
			for m := range v.Range(0, v.Len(), false) {
				PointAt(m.Score).Distance(Point{})
			}
			v.Set("b", 7, smallNodes())
			v.Remove("a")
		case *Stream:
			if id, ok := v.LastID.Next(); ok {
				v.Add(id, []string{"f", "v"}, smallNodes())
				v.Idempotency.Find("p", "new", 0)
			}
			v.RadixTree()
			v.Delete(v.First().ID)
			v.Trim(Trim{MaxLen: 2, References: DeleteReferences})
		}
		reloaded(t, value)
	})
}
