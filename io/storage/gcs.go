package storage

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/httptransport"
	gcs "cloud.google.com/go/storage"
	"github.com/googleapis/gax-go/v2"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/walkbeam/walkbeam/io/fault"
)

// google is Google Cloud Storage.
type google struct{}

func dialGCS(ctx context.Context, name string, b *bucket) error {
	b.service = google{}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: new(net.Dialer).DialContext}
	tune(transport)
	web := &http.Client{Transport: jsonAPI{transport}}
	if os.Getenv("STORAGE_EMULATOR_HOST") == "" { // The client finds an emulator itself, and sends it no credentials.
		found, err := credentials.DetectDefault(&credentials.DetectOptions{Scopes: []string{gcs.ScopeReadWrite}})
		if err == nil {
			err = httptransport.AddAuthorizationMiddleware(web, found)
		}
		if b.anonymous = err != nil; b.anonymous && os.Getenv("GOOGLE_APPLICATION_CREDENTIALS") != "" {
			// The error would quote the variable, which people set to the key itself by mistake.
			return fault.Denied.Errorf("%s: GOOGLE_APPLICATION_CREDENTIALS does not name a readable file of credentials", b.root)
		}
	}
	client, err := gcs.NewClient(context.WithoutCancel(ctx), option.WithHTTPClient(web), gcs.WithJSONReads())
	if err != nil {
		return fault.Usage.Errorf("%s: the Cloud Storage settings are wrong; check STORAGE_EMULATOR_HOST", b.root)
	}
	// Every write is safe to repeat: it is conditional, or stores the same bytes under the same name.
	client.SetRetry(gcs.WithPolicy(gcs.RetryAlways), gcs.WithMaxAttempts(maxAttempts),
		gcs.WithBackoff(gax.Backoff{Initial: firstPause, Max: longestPause, Multiplier: 2}),
		gcs.WithErrorFunc(func(err error) bool {
			return gcs.ShouldRetry(err) || errors.Is(err, io.EOF) || errors.Is(err, os.ErrDeadlineExceeded)
		}))
	b.Bucket, err = gcsblob.OpenBucket(ctx, nil, name, &gcsblob.Options{Client: client})
	return err
}

// jsonAPI makes up for two gaps in the client of that API, which is the one that emulators all have.
type jsonAPI struct{ http.RoundTripper }

func (t jsonAPI) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Query().Get("alt") == "media" {
		// The store's own decompression ignores ranges, and the client's option against it is refused here.
		r = r.Clone(r.Context())
		r.Header.Set("Accept-Encoding", "gzip")
		return t.RoundTripper.RoundTrip(r)
	}
	// The client repeats an upload that gets no response, but not one whose response breaks off.
	response, err := t.RoundTripper.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func (google) version(r *blob.Reader) string {
	var response *gcs.Reader
	if !r.As(&response) {
		return ""
	}
	return strconv.FormatInt(response.Attrs.Generation, 10)
}

func (google) requireVersion(as func(any) bool, version string) error {
	generation, err := strconv.ParseInt(version, 10, 64)
	if err != nil {
		return err
	}
	var handle **gcs.ObjectHandle
	if !as(&handle) {
		return errors.ErrUnsupported
	}
	*handle = (*handle).If(gcs.Conditions{GenerationMatch: generation})
	return nil
}

func (google) answer(err error) (status int, code string) {
	if errors.Is(err, gcs.ErrObjectNotExist) || errors.Is(err, gcs.ErrBucketNotExist) {
		return http.StatusNotFound, ""
	}
	if refusal, ok := errors.AsType[*auth.Error](err); ok && refusal.Response != nil && !refusal.Temporary() {
		return http.StatusUnauthorized, "from the service that issues tokens"
	}
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		return refusal.Code, http.StatusText(refusal.Code)
	}
	return 0, ""
}
