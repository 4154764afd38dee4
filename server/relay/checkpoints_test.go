package relay_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	. "redlane/engine/journal"
	"redlane/server/relay"
	. "redlane/server/relay/relaytest"
)

// checkpoint has the owner write that many bytes, and answer audits until one covers them.
func (c *class) checkpoint(written int, state []byte) (index uint64) {
	c.owner.Submit(c.owner.Entry(Send, strings.Repeat("x", written)))
	covered := false
	for {
		switch m := Await[Message](c.owner).(type) {
		case *Batch:
			index, covered = m.First+uint64(len(m.Records)), covered || m.Records[len(m.Records)-1].Seq == c.owner.Seq
		case *Audit:
			if !covered {
				c.owner.Send(&Snapshot{Index: index, Last: true})
				continue
			}
			for ; len(state) > SnapshotPart; state = state[SnapshotPart:] {
				c.owner.Send(&Snapshot{Index: index, Digest: "digest", Data: state[:SnapshotPart]})
			}
			c.owner.Send(&Snapshot{Index: index, Digest: "digest", Last: true, Data: state})
			return Await[*Reference](c.owner).Index
		}
	}
}

func download(p *Peer) (index uint64, state []byte) {
	for {
		part := Await[*Snapshot](p)
		if state = append(state, part.Data...); part.Last {
			return part.Index, state
		}
	}
}

func TestAJoinerGetsAShortHistoryWholeAndALongOneAsACheckpoint(t *testing.T) {
	c := newClass(t, hasty)
	state := bytes.Repeat([]byte("state"), 200_000)
	at := c.checkpoint(10, state)
	equal(t, Await[*Reference](c.ann), &Reference{Index: at, Digest: "digest"})
	index, _ := download(c.Join(c.ID, Hello{}))
	equal(t, index, 0)
	index, got := download(c.Join(c.ID, Hello{Latest: true}))
	equal(t, index == at && bytes.Equal(got, state), true)

	for i := range 3 {
		c.checkpoint(MaxData, fmt.Append(nil, "state ", i))
	}
	_, got = download(c.Join(c.ID, Hello{}))
	equal(t, string(got), "state 2")
	resumed := c.Join(c.ID, Hello{Epoch: 1, Next: 1})
	equal(t, Await[*Batch](resumed).First, 1) // too recent to have been cut
}

func TestAFullJournalRefusesUntilItIsCut(t *testing.T) {
	c := newClass(t, hasty, func(c *relay.Config) { c.JournalBytes, c.Heartbeat = 1000, 500*time.Millisecond })
	c.ann.Submit(c.ann.Entry(Send, strings.Repeat("x", 900)))
	c.ann.Record(Send)
	at := c.checkpoint(200, []byte("state"))
	late := c.Join(c.ID, Hello{})
	late.Submit(late.Entry(Send, "more"))
	equal(t, late.Refusal(), JournalFull)
	Eventually(t, "the journal is cut", func() bool {
		p := c.Join(c.ID, Hello{})
		defer p.Conn.Close()
		index, _ := download(p)
		return index == at
	})
	works(t, c.Join(c.ID, Hello{}))
}

func TestANewEngineBeginsAtTheLatestCheckpointWithAllConnectionsClosed(t *testing.T) {
	c := newClass(t, hasty)
	at := c.checkpoint(10, []byte("state"))
	c.ann.Submit(c.ann.Entry(Send, "tail"))
	c.owner.Record(Send)
	c.config.Engine = "next"
	c.restart(t)

	equal(t, c.Greet(c.ID, c.ann.Hello).Goodbye(), WrongVersion)
	p := c.Join(c.ID, Hello{Engine: "next", Epoch: 1, Next: at})
	equal(t, Await[*Settings](p).Unconfirmed, 1)
	index, state := download(p)
	equal(t, []any{index, string(state), p.Record(Send).Data}, []any{at, "state", "tail"})
	p.Record(DropAll)
}

func TestSkippingAnEntry(t *testing.T) {
	c := newClass(t)
	bob := c.Join(c.ID, Hello{})
	c.ann.Submit(c.ann.Entry(Send, "deadly"))
	c.ann.Record(Send)
	bob.Submit(bob.Entry(Send, "innocent"))
	c.ann.Record(Send)

	c.ann.Send(&Control{Action: Skip, Number: 1}) // the owner is there, and its engine is fine
	works(t, c.ann)
	equal(t, c.Join(c.ID, Hello{}).Record(Send).Data, "deadly")

	_ = c.owner.Conn.Close()
	for !Await[*Roster](c.ann).Members[0].Away {
	}
	bob.Send(&Control{Action: Skip, Number: 1})
	equal(t, bob.Refusal(), OwnerOnly)
	c.ann.Send(&Control{Action: Skip, Number: 1})
	equal(t, Await[*Welcome](bob).Epoch, 2)
	equal(t, bob.Record(Send).Data, "innocent")
	bob.Record(DropAll)
}
