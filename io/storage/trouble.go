package storage

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/walkbeam/walkbeam/io/fault"
)

// A request is tried maxAttempts times, with random pauses whose limit doubles from firstPause to
// longestPause: about ten seconds in all.
const (
	maxAttempts  = 10
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

// maxSilence is how long a connection may carry nothing before its request counts as failed.
var maxSilence = 30 * time.Second

func pauseAfter(attempt int) time.Duration {
	return rand.N(min(firstPause<<min(attempt-1, 16), longestPause))
}

// pause waits before the next attempt, and reports whether there is still a reason to make one.
func pause(ctx context.Context, attempt int) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pauseAfter(attempt)):
		return true
	}
}

// tune keeps connections for all requests that run side by side, and gives up silent ones.
func tune(t *http.Transport) {
	dial, silence := t.DialContext, maxSilence
	t.MaxIdleConnsPerHost, t.IdleConnTimeout, t.DisableCompression = 64, silence/2, true
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatient{conn, silence}, nil
	}
}

type impatient struct {
	net.Conn
	silence time.Duration
}

func (c impatient) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence))
	return c.Conn.Read(p)
}

func (c impatient) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence))
	return c.Conn.Write(p)
}

var (
	errMissing = fault.NoInput.Errorf("no such object or bucket")
	errDenied  = fault.Denied.Errorf("access denied")
	errNoRange = errors.New("the range lies outside the object")
)

func (b *bucket) notFound(key string) error { return fmt.Errorf("%s%s: %w", b.root, key, errMissing) }

func (b *bucket) changed(key string) error {
	return fault.Temporary.Errorf("%s%s: %w", b.root, key, ErrChanged)
}

// badCredentials are the codes with which S3 refuses credentials under status 400.
var badCredentials = []string{"ExpiredToken", "InvalidToken", "TokenRefreshRequired", "AuthorizationHeaderMalformed"}

// explain turns an error of a store's client into one with a kind. It keeps none of that error's own
// words, because servers and credential helpers quote keys and tokens in theirs.
func (b *bucket) explain(ctx context.Context, key string, err error) error {
	if err == nil {
		return nil
	}
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	status, code := b.answer(err)
	path, answer := b.root+key, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, code))
	switch {
	case status == http.StatusNotFound:
		return b.notFound(key)
	case status == http.StatusUnauthorized, status == http.StatusForbidden, slices.Contains(badCredentials, code):
		if b.anonymous {
			answer += "; no usable credentials were found"
		}
		return fmt.Errorf("%s: %w (%s)", path, errDenied, answer)
	case status == http.StatusPreconditionFailed, status == http.StatusConflict:
		return b.changed(key)
	case status == http.StatusRequestedRangeNotSatisfiable:
		return fmt.Errorf("%s: %w", path, errNoRange)
	case status < http.StatusMultipleChoices:
		return fault.Temporary.Errorf("%s: the store keeps failing: %s", path, describeNetwork(err))
	case status >= http.StatusInternalServerError, slices.Contains(busyStatuses, status), code == "RequestTimeout":
		return fault.Temporary.Errorf("%s: the store keeps failing: %s", path, answer)
	default:
		return fmt.Errorf("%s: the store refused the request: %s", path, answer)
	}
}

// busyStatuses are those below 500 that ask for another attempt.
var busyStatuses = []int{http.StatusRequestTimeout, http.StatusTooManyRequests}

func describeNetwork(err error) string {
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return cause.Error()
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return cause.Error()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return "the connection broke off"
	}
	return "no usable response; check the endpoint and the credentials"
}
