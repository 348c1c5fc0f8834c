package lane

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/cepgen/cepgen/host/clock"
	"github.com/cepgen/cepgen/host/source"
	"github.com/cepgen/cepgen/host/state"
)

// maxRetired is how many inputs a checkpoint remembers that earlier runs read to their ends.
const maxRetired = 1000

// Resume gives each lane its saved place. A file is known by its path, or else by its content. In the
// middle of a sort, the inputs must be just as they were.
func (s *Set) Resume(saved []state.Input, inSort bool, store string) error {
	left, unplaced := s.resumeBranches(s.followBrokers(saved)), slices.Clone(s.Lanes)
	for _, fits := range []func(*Lane, *state.Input) bool{(*Lane).hasKey, (*Lane).hasContent} {
		for i, l := range unplaced {
			at := slices.IndexFunc(left, func(in state.Input) bool { return l != nil && in.Name == l.Input && in.Lane == "" && fits(l, &in) })
			if at < 0 {
				continue
			}
			if err := l.resumeAt(&left[at], inSort); err != nil {
				return err
			}
			left, unplaced[i] = slices.Delete(left, at, at+1), nil
		}
	}
	for _, in := range left {
		if in.File != nil && !in.Ended && (in.Name == "" || slices.ContainsFunc(s.Lanes, func(l *Lane) bool { return l.Input == in.Name })) {
			return fmt.Errorf("it stopped in the middle of %s, which is not among the inputs now", in.Key)
		}
	}
	for _, l := range unplaced {
		if l != nil && inSort {
			return fmt.Errorf("it was written in the middle of a sort, of which %s was no part", l.Name)
		} else if l != nil {
			s.Say("%s is new to %s, so it is read from its start", l.Name, store)
		}
	}
	s.retired = left[:min(len(left), maxRetired)]
	return nil
}

// resumeBranches keeps the places of the lanes that sources start themselves, and returns the others.
func (s *Set) resumeBranches(saved []state.Input) []state.Input {
	return slices.DeleteFunc(slices.Clone(saved), func(in state.Input) bool {
		at := slices.IndexFunc(s.Lanes, func(l *Lane) bool { return in.Lane != "" && in.Name == l.Input && l.hasKey(&in) })
		if at >= 0 {
			s.Lanes[at].savedLanes[in.Lane] = in
		}
		return at >= 0
	})
}

// Saved describes the inputs for a checkpoint.
func (s *Set) Saved() (inputs []state.Input, err error) {
	s.Adopt()
	for _, l := range s.Lanes {
		in, err := l.saved()
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, in)
		for _, name := range slices.Sorted(maps.Keys(l.savedLanes)) {
			inputs = append(inputs, l.savedLanes[name])
		}
	}
	return append(inputs, s.retired...), nil
}

// Pin makes checkpoints give the places that the lanes have now, until it is called with false.
func (s *Set) Pin(pinned bool) {
	for _, l := range s.Lanes {
		if l.pinned = nil; pinned {
			l.pinned = new(l.place)
		}
	}
}

func (l *Lane) hasKey(in *state.Input) bool { return in.Key == l.Key() }

func (l *Lane) hasContent(in *state.Input) bool {
	return in.File != nil && in.File.Size > 0 && l.Kind == source.File && l.checkContent(in.File, false) == nil
}

func (l *Lane) resumeAt(in *state.Input, inSort bool) error {
	switch {
	case in.File != nil && l.Kind == source.File:
		if err := l.checkContent(in.File, inSort); err != nil {
			return err
		}
		l.readBefore = in.File.Size
		l.checkLastLine(in)
	case in.File != nil || l.Kind == source.File:
		return fmt.Errorf("%s must be read as it was up to the checkpoint, with or without --follow", l.Name)
	case l.Kind == source.Pipe:
		return nil
	}
	l.placeAt(in)
	return nil
}

func (l *Lane) placeAt(in *state.Input) {
	l.place, l.cursor = in.Place, fixed(in.Cursor)
	l.within, l.again = in.Within, skipper{until: in.Within.Mark}
	l.Pace = clock.NewInput(in.Pace, time.Now())
}

// checkLastLine reports the rest of a line that was taken before it had an end.
func (l *Lane) checkLastLine(in *state.Input) {
	place, around := in.Place, make([]byte, 2)
	if !in.Ended || !place.Verbatim || place.Taken.Count == 0 || place.Taken.Bad || place.Taken.At < int64(place.Line) {
		return
	}
	if file, err := os.Open(l.Path); err == nil { // or else opening the input fails
		defer file.Close()
		if n, _ := file.ReadAt(around, in.File.Size-1); n == 2 && !bytes.ContainsAny(around, "\r\n") && around[0] != '}' {
			l.set.losses.Add(1)
			l.set.Say("%s:%d: the line was taken as it stood, and has since grown; the rest of it is lost", l.Name, place.Taken.At)
		}
	}
}

// checkContent makes sure that a file still starts with what was read of it.
func (l *Lane) checkContent(read *state.Fingerprint, whole bool) error {
	file, err := os.Open(l.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return err
	case info.Size() < read.Size:
		return fmt.Errorf("the input %s was truncated or replaced: it has %d bytes, and %d were read", l.Name, info.Size(), read.Size)
	case !read.Fits(file):
		return fmt.Errorf("the input %s was replaced: it has changed in the part that was read", l.Name)
	case whole && info.Size() > read.Size:
		return fmt.Errorf("the input %s has grown in the middle of a sort", l.Name)
	}
	return nil
}

// saved describes l for a checkpoint.
func (l *Lane) saved() (state.Input, error) {
	saved := state.Input{Name: l.Input, Key: l.Key(), Ended: l.Ended, Place: l.placeNow(), Within: l.withinNow()}
	if saved.Pace = l.Pace.Saved(time.Now()); l.pinned != nil {
		saved.Place, saved.Ended = *l.pinned, false
	}
	if l.parent != nil {
		saved.Key, saved.Lane = l.parent.Key(), l.branch
	}
	if l.cursor != nil {
		saved.Cursor = l.cursor()
	}
	if l.file == nil || l.Kind != source.File {
		return saved, nil
	}
	read, err := state.Take(l.file, max(l.in.Progress(), l.readBefore))
	if err != nil {
		return saved, fmt.Errorf("%s has shrunk while it was read; --follow reads a file that is rotated", l.Name)
	}
	saved.File = &read
	return saved, nil
}
