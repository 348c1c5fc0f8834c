package live

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	schemePrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)
	variable     = regexp.MustCompile(`\$\{(\w+)\}`)
)

// variablePrefix keeps an address in somebody else's query file away from the rest of the environment.
const variablePrefix = "CEPGEN_"

// Address is a network address. Printing one shows no secret.
type Address struct {
	Scheme  string
	User    *url.Userinfo
	Host    string
	Path    string     // a topic, a subject or an input's name; for HTTP, as written and with the query
	Options url.Values // after the ?, or for HTTP after the #
}

// IsAddress tells a network address from the name of a file.
func IsAddress(text string) bool {
	return schemePrefix.MatchString(text) || isVariable(text)
}

func isVariable(text string) bool { return text != "" && variable.FindString(text) == text }

// Parse reads an address, and fills each ${CEPGEN_NAME} in it from the environment.
func Parse(text string) (*Address, error) {
	text, err := expand(text)
	if err != nil {
		return nil, err
	}
	if !schemePrefix.MatchString(text) {
		return nil, errors.New("an address must start with a scheme, such as https://")
	}
	scheme, rest, _ := strings.Cut(text, "://")
	a := &Address{Scheme: strings.ToLower(scheme)}
	if schemes[a.Scheme] == nil {
		return nil, fmt.Errorf("%s:// is not supported; the schemes are %s", scheme, strings.Join(slices.Sorted(maps.Keys(schemes)), ", "))
	}
	if !a.split(rest) { // the parser's own errors quote the text
		return nil, fmt.Errorf("a %s:// address is malformed; write odd characters in a password or an option as %%XX", a.Scheme)
	}
	return a, nil
}

func (a *Address) split(rest string) bool {
	end := strings.IndexAny(rest+"/", "/?#")
	if !a.splitAuthority(rest[:end]) {
		return false
	}
	var options string
	var err error
	if a.isHTTP() {
		a.Path, options, _ = strings.Cut(rest[end:], "#")
		_, err = url.Parse(a.URL())
	} else {
		a.Path, options, _ = strings.Cut(rest[end:], "?")
		if strings.Contains(a.Path, "@") { // more likely the end of a password than a topic
			return false
		}
		a.Path, err = url.PathUnescape(strings.TrimPrefix(a.Path, "/"))
	}
	if err == nil {
		a.Options, err = url.ParseQuery(strings.ReplaceAll(options, "+", "%2B"))
	}
	return err == nil
}

// splitAuthority reads the credentials and the host, of which a Kafka address may list several.
func (a *Address) splitAuthority(text string) bool {
	at := strings.LastIndex(text, "@") + 1
	hosts := []string{text[at:]}
	if a.isKafka() {
		list, _ := url.PathUnescape(text[at:]) // a variable may have held it; if it is malformed, it is empty
		hosts = strings.Split(list, ",")
	}
	for i, host := range hosts {
		authority, err := url.Parse("//" + text[:at] + host)
		if err != nil || authority.Host == "" || a.isKafka() && authority.Host != host {
			return false
		}
		a.User, hosts[i] = authority.User, authority.Host
	}
	a.Host = strings.Join(hosts, ",")
	return true
}

func expand(text string) (expanded string, err error) {
	expanded = variable.ReplaceAllStringFunc(text, func(use string) string {
		name := use[2 : len(use)-1]
		value := os.Getenv(name)
		switch {
		case !strings.HasPrefix(name, variablePrefix):
			err = fmt.Errorf("an address may use only variables whose names start with %s, not %s", variablePrefix, name)
		case value == "":
			err = fmt.Errorf("an address uses the variable %s, which is not set", name)
		case use != text:
			return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		return value
	})
	return expanded, err
}

func (a *Address) isHTTP() bool { return strings.HasPrefix(a.Scheme, "http") }

func (a *Address) isKafka() bool { return strings.HasPrefix(a.Scheme, "kafka") }

// URL is what an HTTP client asks for. It may hold secrets.
func (a *Address) URL() string { return a.Scheme + "://" + a.Host + a.Path }

// String leaves out the path of an HTTP address too, since that is where webhooks keep their secret.
func (a *Address) String() string {
	if a.isHTTP() || a.Path == "" {
		return a.Scheme + "://" + a.Host
	}
	return a.Scheme + "://" + a.Host + "/" + a.Path
}

// Key tells a from other addresses in a state file. It stays the same when credentials change.
func (a *Address) Key() string {
	if !a.isHTTP() {
		return a.String()
	}
	path, _, _ := strings.Cut(a.Path, "?")
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("%s %x", a, sum[:3])
}

// HadKey reports whether a state file's key may be a's under other brokers, which come and go.
func (a *Address) HadKey(key string) bool {
	return a.isKafka() && strings.HasPrefix(key, "kafka") && strings.HasSuffix(key, "/"+a.Path) && IsAddress(key)
}

// Allow refuses options other than those named.
func (a *Address) Allow(names ...string) error {
	for name := range a.Options {
		if !slices.Contains(names, name) {
			return fmt.Errorf("it has an unknown option; it takes %s", cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	return nil
}

// Hide returns an error like err, without the URL that net/http adds and without a's secrets, which
// a server may have echoed.
func (a *Address) Hide(err error) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	text := err.Error()
	for _, secret := range a.secrets() {
		if len(secret) > 3 { // shorter ones would blot out ordinary words
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return errors.New(text)
}

func (a *Address) secrets() []string {
	password, hasPassword := a.User.Password()
	secrets := []string{base64.StdEncoding.EncodeToString([]byte(a.User.Username() + ":" + password)), password}
	if !hasPassword {
		secrets = append(secrets, a.User.Username())
	}
	if a.isHTTP() {
		secrets = append(secrets, a.Path, a.Options.Get("token"))
		for _, header := range a.Options["header"] {
			_, value, _ := strings.Cut(header, ":")
			secrets = append(secrets, strings.TrimSpace(value))
		}
	}
	return secrets
}

// Show spells a file's name or an address for a message.
func Show(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	if a, err := Parse(text); err == nil {
		return a.String()
	}
	return "ADDRESS"
}
