// Package web speaks HTTP: it reads streams, takes events by POST, sends matches to webhooks, and
// serves metrics. Importing it makes a program able to.
package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cepgen/cepgen/host/live"
	"github.com/cepgen/cepgen/host/secure"
)

func init() {
	live.ServeStatus = ServeStatus
	live.Register(live.Protocol{Source: openListener}, "listen")
	live.Register(live.Protocol{Source: openStream, Sink: openWebhook}, "http", "https")
}

// answerTimeout is how long a server may take to answer.
const answerTimeout = 30 * time.Second

// client makes requests to one address.
type client struct {
	*http.Client
	address *live.Address
	header  http.Header
}

func newClient(a *live.Address, s live.Settings, moreOptions ...string) (*client, error) {
	if err := a.Allow(append([]string{"token", "header"}, moreOptions...)...); err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = answerTimeout
	var err error
	if transport.TLSClientConfig, err = secure.Client(s.Security); err != nil {
		return nil, err
	}
	c := &client{&http.Client{Transport: transport}, a, http.Header{"User-Agent": {"cepgen"}}}
	c.CheckRedirect = c.checkRedirect
	if token := a.Options.Get("token"); token != "" {
		c.header.Set("Authorization", "Bearer "+token)
	}
	for _, header := range a.Options["header"] {
		name, value, found := strings.Cut(header, ":")
		if !found || name == "" || strings.ContainsAny(header, "\r\n") {
			return nil, errors.New("write the option header as header=Name:value")
		}
		c.header.Set(name, strings.TrimSpace(value))
	}
	return c, nil
}

// checkRedirect keeps credentials with the server that they were meant for, and a POST a POST.
func (c *client) checkRedirect(next *http.Request, via []*http.Request) error {
	if options := c.address.Options; options.Has("within") && !live.PathWithin(next.URL.EscapedPath(), options.Get("within")) {
		return http.ErrUseLastResponse
	}
	first := via[0]
	if next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme || next.Method != first.Method || len(via) > 10 {
		return http.ErrUseLastResponse
	}
	return nil
}

// do returns an error for any answer but a success.
func (c *client) do(request *http.Request) (*http.Response, error) {
	for name, values := range c.header {
		request.Header[name] = values
	}
	if user := c.address.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := c.Do(request)
	if err != nil {
		return nil, secure.Judge(err)
	}
	code := response.StatusCode
	if code/100 == 2 {
		return response, nil
	}
	response.Body.Close()
	if code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooEarly || code == http.StatusTooManyRequests {
		return nil, live.Postpone(statusError(code), retryAfter(response.Header))
	}
	return nil, live.Refuse(statusError(code))
}

// statusError is an answer other than a success.
type statusError int

func (code statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(code), http.StatusText(int(code)))
}

// retryAfter returns the pause that an answer asks for, in seconds or as a date by the server's clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return then.Sub(now)
	}
	return time.Until(then)
}
