package ptydriver

import "errors"

// This file judges the parts of a condition that are conditions themselves, and finds its place.

// findPlace sets Within to where the condition's place is now.
func (j *judge) findPlace(seen Observation) (err error) {
	switch {
	case j.Place == nil:
	case seen.Frame == nil:
		err = errors.New("there is no screen")
	default:
		j.Within, err = j.Place.Find(seen.Frame)
	}
	return err
}

// missesAlso reports whether any of the further searches is unmet.
func (j *judge) missesAlso(seen Observation, f *finding) bool {
	for _, also := range j.also {
		found := also.evaluate(seen)
		if !found.holds() {
			f.also = also
			f.lost = found.lost
			return true
		}
		if found.groups != nil {
			f.groups = found.groups
			f.unfinished = found.unfinished
		}
	}
	return false
}

// negate finds the condition unmet unless what it negates is known to be false.
func (j *judge) negate(seen Observation, f *finding) {
	inner := j.not.evaluate(seen)
	running := seen.Exit == nil && (j.Not.Exit != nil || j.Not.Restored != nil)
	if inner.holds() || running || inner.lost || inner.untold != nil {
		f.unmet = partNot
		f.lost = inner.lost
		f.untold = inner.untold
		f.wrongExit = j.Not.Exit != nil
	}
}

// acceptsExit reports whether the condition has said how the program may end. To end with anything but some
// code is no leave to crash, or not to be found.
func (j *judge) acceptsExit(exit *Exit) bool {
	const notFound = 127
	return j.Exit != nil || j.Not != nil && j.Not.Exit != nil && exit != nil && !exit.Killed() && exit.Code != notFound
}
