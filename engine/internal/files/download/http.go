package download

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	maxRedirects     = 10
	checkCredentials = "check your credentials for it (under Bazel, variables need --action_env)"
)

// Access is how the user reaches a registry. The zero value sends no credentials,
// and takes the proxy from HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
type Access struct {
	// Authorization gives the header for one request, or nothing. It is asked anew
	// after each redirect, so that a credential goes only where it belongs.
	Authorization func(*url.URL) string
	Proxy         func(*http.Request) (*url.URL, error)
	CAFile        string // More certificates to trust.
}

func (a Access) client() (*http.Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Some servers call a tarball's own gzip an encoding, and undoing it would change the digest.
	transport.DisableCompression, transport.MaxIdleConnsPerHost = true, Connections
	if a.Proxy != nil {
		transport.Proxy = a.Proxy
	}
	if a.CAFile != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if certificates, _ := os.ReadFile(a.CAFile); !roots.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s is set as the file of certificates to trust, but is unreadable or holds none", a.CAFile)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return final{errors.New("it redirects without end")}
		}
		// Go would pass both on to a subdomain or another port.
		next.Header.Del("Authorization")
		next.Header.Del("Referer")
		if next.URL.Scheme == "https" || via[0].URL.Scheme == "http" {
			a.authorize(next)
		}
		return nil
	}}, nil
}

func (a Access) authorize(request *http.Request) {
	if a.Authorization != nil {
		if value := a.Authorization(request.URL); value != "" {
			request.Header.Set("Authorization", value)
		}
	}
}

// Shown is an address without the parts that may hold a credential.
func Shown(address string) string {
	scheme, rest, found := strings.Cut(address, "://")
	if !found {
		return "an address with no scheme"
	}
	rest, _, _ = strings.Cut(rest, "?")
	if parsed, err := url.Parse(address); err == nil {
		return scheme + "://" + parsed.Host + parsed.EscapedPath()
	}
	return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
}

func (c *Client) attempt(ctx context.Context, address, accept string, stallLimit time.Duration, read func(*http.Response) error) error {
	client, err := c.http()
	if err != nil {
		return final{err}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallLimit, func() { cancel(stalled(stallLimit)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return final{errors.New("it is not a valid http or https address")}
	}
	request.Header.Set("User-Agent", "agentpack")
	if accept != "" {
		request.Header.Set("Accept", accept)
	}
	c.access.authorize(request)
	response, err := client.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	// The server's own words are not repeated, since they might echo the request.
	refusal := fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		response.Body = watchedBody{response.Body, watchdog, stallLimit, &c.received}
		if err := read(response); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		return nil
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return final{fmt.Errorf("%w; %s", refusal, checkCredentials)}
	case status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500:
		return busy{refusal, retryAfter(response.Header)}
	}
	return final{refusal}
}

// watchedBody holds off the watchdog for as long as data arrives.
type watchedBody struct {
	io.ReadCloser
	watchdog *time.Timer
	limit    time.Duration
	received *atomic.Uint64
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.watchdog.Reset(b.limit)
	n, err := b.ReadCloser.Read(p)
	b.received.Add(uint64(n))
	return n, err
}
