package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/avast/retry-go/v5"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
)

const catalogScheme = "iceberg+"

// Secrets come only from the environment, since an address goes into manifests and messages.
const (
	tokenVariable      = "ICEBERG_TOKEN"
	credentialVariable = "ICEBERG_CREDENTIAL" // CLIENT_ID:SECRET.
	oauthVariable      = "ICEBERG_OAUTH_URL"
	scopeVariable      = "ICEBERG_SCOPE"
)

// IsCatalogAddress reports whether location names a table in a REST catalog, as in
// iceberg+https://host/path/namespace.table?warehouse=name.
func IsCatalogAddress(location string) bool { return strings.HasPrefix(location, catalogScheme) }

// CheckCatalogAddress reports an address that is malformed or may hold a secret, without repeating it.
func CheckCatalogAddress(address string) error {
	_, err := newCatalog(address)
	return err
}

// catalog is a client of the Iceberg REST API, for one table.
type catalog struct {
	address, base, warehouse string
	names                    []string // The levels of the namespace, and then the table.
	token                    string
	secrets                  []string
}

func newCatalog(address string) (*catalog, error) {
	malformed := fault.Usage.Errorf("a table in a catalog is written iceberg+https://HOST/PATH/NAMESPACE.TABLE, perhaps with "+
		"?warehouse=NAME and nothing else; credentials go in %s or %s", tokenVariable, credentialVariable)
	u, err := url.Parse(strings.TrimPrefix(address, catalogScheme))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.Fragment != "" {
		return nil, malformed
	}
	query, err := url.ParseQuery(u.RawQuery)
	prefix, name, _ := strings.CutLast(u.EscapedPath(), "/")
	c := &catalog{address: address, warehouse: query.Get("warehouse"), names: strings.Split(name, ".")}
	if query.Del("warehouse"); err != nil || len(query) > 0 || len(c.names) < 2 || strings.Contains(prefix, "@") {
		return nil, malformed
	}
	c.base = u.Scheme + "://" + u.Host + prefix + "/v1/"
	return c, nil
}

func loadFromCatalog(ctx context.Context, address string) (*metadata, error) {
	c, err := newCatalog(address)
	if err != nil {
		return nil, err
	}
	if err := c.signIn(ctx); err != nil {
		return nil, err
	}
	tableURL, err := c.tableURL(ctx)
	if err != nil {
		return nil, err
	}
	var loaded struct { // The rest of the reply may hold keys to storage, and is dropped.
		Metadata json.RawMessage
		Config   struct {
			Planning string `json:"scan-planning-mode"`
		}
		Restrictions map[string]json.RawMessage `json:"read-restrictions"`
	}
	if err := c.call(ctx, tableURL, nil, &loaded); err != nil {
		return nil, err
	}
	if loaded.Config.Planning == "server" || len(loaded.Restrictions) > 0 {
		return nil, lake.Unsupported(address, "scan planning or read restrictions by the catalog")
	}
	m := &metadata{path: address}
	if err := m.decode(bytes.NewReader(loaded.Metadata)); err != nil {
		return nil, fault.BadData.Errorf("%s: the catalog's metadata is damaged: %w", address, err)
	}
	return m, nil
}

// signIn takes a token as given, or gets one by OAuth's client credentials flow.
func (c *catalog) signIn(ctx context.Context) error {
	credential := os.Getenv(credentialVariable)
	if c.token = strings.TrimSpace(os.Getenv(tokenVariable)); c.token != "" || credential == "" {
		return nil
	}
	form := url.Values{"grant_type": {"client_credentials"}, "scope": {cmp.Or(os.Getenv(scopeVariable), "catalog")}}
	if id, secret, ok := strings.Cut(credential, ":"); ok {
		form.Set("client_id", id)
		credential = secret
	}
	form.Set("client_secret", credential)
	c.secrets = []string{credential, url.QueryEscape(credential)}
	var granted struct {
		Token string `json:"access_token"`
	}
	err := c.call(ctx, cmp.Or(os.Getenv(oauthVariable), c.base+"oauth/tokens"), form, &granted)
	c.token = granted.Token
	return err
}

func (c *catalog) tableURL(ctx context.Context) (string, error) {
	var config struct{ Defaults, Overrides map[string]string }
	configURL := c.base + "config"
	if c.warehouse != "" {
		configURL += "?warehouse=" + url.QueryEscape(c.warehouse)
	}
	if err := c.call(ctx, configURL, nil, &config); err != nil {
		return "", err
	}
	setting := func(name string) string { return cmp.Or(config.Overrides[name], config.Defaults[name]) }
	last := len(c.names) - 1
	namespace := strings.Join(c.names[:last], cmp.Or(setting("namespace-separator"), "%1F"))
	return c.base + strings.TrimPrefix(strings.Trim(setting("prefix"), "/")+"/namespaces/", "/") + namespace + "/tables/" + c.names[last], nil
}

// A redirect is not followed, so that secrets go only where the user sent them.
var client = &http.Client{
	Timeout:       2 * time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// call gets JSON, or posts a form for it, and tries again for some seconds where that may help.
func (c *catalog) call(ctx context.Context, target string, form url.Values, reply any) error {
	err := retry.New(retry.Context(ctx), retry.Attempts(5), retry.LastErrorOnly(true),
		retry.RetryIf(func(err error) bool { return fault.KindOf(err) == fault.Temporary }),
	).Do(func() error { return c.try(ctx, target, form, reply) })
	if err == nil || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	text := err.Error()
	for _, secret := range append(c.secrets, c.token) { // A server may quote what it was sent.
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return fault.KindOf(err).Errorf("%s: %.500q", c.address, text)
}

func (c *catalog) try(ctx context.Context, target string, form url.Values, reply any) error {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(form.Encode()))
	if err != nil {
		return fault.Usage.Errorf("the address of the catalog or of %s is malformed", oauthVariable)
	}
	if form != nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	} else if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fault.Temporary.Wrap(failed.Err) // Without the URL, in which an OAuth server's may hold a secret.
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMetadataBytes))
	if err != nil {
		return fault.Temporary.Wrap(err)
	}
	if response.StatusCode != http.StatusOK {
		return refusal(response.StatusCode, body, form != nil)
	}
	if json.Unmarshal(body, reply) != nil {
		return fault.BadData.Errorf("the reply is not that of an Iceberg REST catalog")
	}
	return nil
}

func refusal(status int, body []byte, signingIn bool) error {
	var reply struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &reply) // The status says enough without it.
	err := errors.New(strings.TrimSpace(fmt.Sprintf("the catalog answered %d %s. %s", status, http.StatusText(status), reply.Error.Message)))
	const tokenExpired = 419
	switch {
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return fault.Temporary.Wrap(err)
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == tokenExpired || signingIn:
		return fault.Denied.Errorf("%w (credentials are taken from %s or %s)", err, tokenVariable, credentialVariable)
	case status == http.StatusNotFound:
		return fault.NoInput.Wrap(err)
	default:
		return fault.Usage.Wrap(err)
	}
}
