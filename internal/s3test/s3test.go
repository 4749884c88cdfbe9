// Package s3test gives tests an S3 server in their own process.
package s3test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// The credentials that clients get. The server checks none.
const (
	KeyID  = "test-key-id"
	Secret = "test-secret-key"
)

// Interceptor stands between a client and the store.
type Interceptor func(w http.ResponseWriter, r *http.Request, store http.Handler)

// Server has one empty bucket.
type Server struct {
	Root        string // Such as "s3://bucket".
	interceptor atomic.Pointer[Interceptor]
}

// Start starts a server on loopback, and points the environment at it and away from any real account.
func Start(t testing.TB) *Server {
	t.Helper()
	// Package storage remembers where a bucket is, so no name is used twice.
	bucket, memory := strings.ToLower(rand.Text()), s3mem.New()
	if err := memory.CreateBucket(bucket); err != nil {
		t.Fatal(err)
	}
	s, store := &Server{Root: "s3://" + bucket}, gofakes3.New(memory).Server()
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := s.interceptor.Load(); intercept != nil && *intercept != nil {
			(*intercept)(w, r, store)
		} else {
			store.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(listener.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": listener.URL, "AWS_ACCESS_KEY_ID": KeyID, "AWS_SECRET_ACCESS_KEY": Secret,
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
	return s
}

// Intercept sends all later requests through intercept, or straight to the store if that is nil.
func (s *Server) Intercept(intercept Interceptor) { s.interceptor.Store(&intercept) }

// Refuse answers as S3 does when a request fails.
func Refuse(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	_, _ = w.Write([]byte("<Error><Code>" + code + "</Code><Message>" + message + "</Message></Error>"))
}

// OnEach runs a test once with an empty folder on disk, and once with one in a bucket.
func OnEach(t *testing.T, test func(t *testing.T, folder string)) {
	t.Helper()
	t.Run("disk", func(t *testing.T) { test(t, t.TempDir()) })
	t.Run("s3", func(t *testing.T) { test(t, Start(t).Root+"/folder") })
}
