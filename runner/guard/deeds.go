package guard

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/deedkind"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/devtools"
)

// deeds returns the actions that led to a save, or nil if they are not all known. cause is the screen on which the
// agent saved.
func (r *recorder) deeds(savedAt time.Time, cause action) (deeds []event.Deed, identities []Identity) {
	if r == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	// Once this is answered, it has caught up.
	_ = devtools.Post(devtools.Session{Conn: r.conn}, browser.GetVersion, protocol.Empty{}).Err(ctx)
	r.keeping.Lock()
	defer r.keeping.Unlock()
	config := r.guard.Guard
	kept := slices.DeleteFunc(slices.Clone(r.kept), func(d timedDeed) bool { return d.Time.After(savedAt) })
	saving := slices.IndexFunc(kept, func(d timedDeed) bool { return !d.Time.Before(cause.at) })
	if saving < 0 {
		saving = len(kept) - 1
	}
	if saving < 1 || r.gap != "" || !strings.HasPrefix(kept[0].Value, "http") {
		why := cmp.Or(r.gap, "no action led to the save")
		r.guard.tell(Entry{Kind: Notice, Message: "there will be no draft, as " + why})
		return nil, nil
	}
	before := withoutDetours(config, kept[:saving], kept[saving], r.blocked)
	all := slices.Concat(before, untilAnotherRecord(kept[saving:]))
	for i, d := range all {
		deeds = append(deeds, d.Deed)
		// Any action on the record may be the one that saves, as typing is where the app saves by itself.
		begins := i > 0 && d.on == rightRecord && (all[i-1].on != rightRecord || all[i-1].address != d.address)
		if begins {
			identities = append(identities, r.identity(i, d.address, d.held))
		} else if i == len(before) && d.on != rightRecord {
			identities = append(identities, r.identity(i, cause.href, cause.held))
		}
	}
	return deeds, identities
}

func (r *recorder) identity(before int, address string, held map[int]string) Identity {
	identity := Identity{Before: before, URL: r.guard.secrets.Text(address), Held: map[string]string{}}
	for i, value := range held {
		identity.Held[r.guard.Screen[i].Name] = r.guard.secrets.Text(value)
	}
	return identity
}

func onWrongRecord(d timedDeed) bool { return d.on == wrongRecord }

// untilAnotherRecord leaves out what the agent went on to do elsewhere, while its save was waiting.
func untilAnotherRecord(deeds []timedDeed) []timedDeed {
	if at := slices.IndexFunc(deeds[1:], func(d timedDeed) bool {
		return onWrongRecord(d) || d.Kind == deedkind.Goto || d.Target.Role == "link"
	}); at >= 0 {
		return deeds[:at+1]
	}
	return deeds
}

// withoutDetours leaves out what must not be replayed, since a replay has no guard. If the agent was blocked or was
// on a wrong record, the replay signs in and goes straight to the right one. Where that has no address of its own,
// it leaves out only the actions that were blocked.
func withoutDetours(config *cases.Guard, deeds []timedDeed, saving timedDeed, blocked []time.Time) []timedDeed {
	if len(blocked) == 0 && !slices.ContainsFunc(deeds, onWrongRecord) {
		return deeds
	}
	arrived := len(deeds)
	for arrived > 0 && deeds[arrived-1].on == rightRecord && deeds[arrived-1].address == saving.address {
		arrived--
	}
	inAddress := func(f cases.Setting) bool { return slices.Contains(partsOf(saving.address), f.Value) }
	if !slices.ContainsFunc(config.Task.Record, inAddress) {
		return withoutBlocked(deeds, blocked)
	}
	signedIn := 0
	for i, d := range deeds[:arrived] {
		if d.Secret && d.on == noRecord {
			signedIn = min(i+2, arrived) // with what sends the password
		}
	}
	return slices.Concat(deeds[:signedIn], []timedDeed{going(saving.Time, saving.address)},
		withoutBlocked(deeds[arrived:], blocked))
}

// withoutBlocked leaves out the last click or key before each blocked save.
func withoutBlocked(deeds []timedDeed, blocked []time.Time) (kept []timedDeed) {
	for i, d := range deeds {
		ledToOne := slices.ContainsFunc(blocked, func(at time.Time) bool {
			return !d.Time.After(at) && (i+1 == len(deeds) || deeds[i+1].Time.After(at))
		})
		if !ledToOne || d.Kind != deedkind.Click && d.Kind != deedkind.Press {
			kept = append(kept, d)
		}
	}
	return kept
}
