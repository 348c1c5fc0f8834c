package host

import "time"

// link is the state of a source's connection.
type link struct {
	up, tried bool
	since     time.Time // when it last came up
	catchesUp bool
	cause     string // why it is down
	breaks    int64
	losses    int64
	lost      int64 // messages, as far as they were counted
}

func (f *feed) linkNow() link {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.link
}

func (f *feed) Up() {
	f.mutex.Lock()
	was := f.link
	f.link.up, f.link.tried, f.link.since, f.link.cause = true, true, time.Now(), ""
	f.mutex.Unlock()
	if !was.up && f.source.kind == network && f.source.address.Scheme != "listen" {
		f.report.say("%s: connected", f.source.name)
	}
}

func (f *feed) Down(cause error, catchesUp bool) {
	f.mutex.Lock()
	was := f.link
	f.link.up, f.link.tried, f.link.catchesUp, f.link.cause = false, true, catchesUp, cause.Error()
	if was.up {
		f.link.breaks++
	}
	f.mutex.Unlock()
	switch {
	case was.up && !catchesUp:
		f.report.say("%s: %v; trying again, and what is sent until then is missed", f.source.name, cause)
	case was.cause != cause.Error():
		f.report.say("%s: %v; trying again", f.source.name, cause)
	}
}

func (f *feed) Lost(messages int64, cause string) {
	f.mutex.Lock()
	f.link.losses++
	f.link.lost += messages
	f.mutex.Unlock()
	f.report.losses.Add(1)
	what := "input may have been lost"
	if messages > 0 {
		what = "lost " + count(messages, "message", "messages")
	}
	f.report.say("%s: %s: %s", f.source.name, what, cause)
}
