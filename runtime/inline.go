package runtime

// Inline calls body. A function that consists of such a call is cheap by the Go compiler's measure, so
// it is inlined, and body then is too, being a closure that is called once. On the event path each call
// that is saved is about 3% of the time. If a compiler decides otherwise, only that time is lost.
func Inline(body func()) { body() }

// inline is the runtime's own Inline. One within another would look like recursion, and stay a call.
func inline(body func()) { body() }
