package iceberg_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	lt "github.com/walkbeam/walkbeam/internal/io/laketest"
	"github.com/walkbeam/walkbeam/io/fault"
)

const token, secret, storageKey = "hush-token", "hush/secret", "hush-key"

// serve starts a catalog with the table sales.eu.edges, which fails so many requests first.
func serve(t *testing.T, failures int32, config string) (address string) {
	t.Setenv("ICEBERG_OAUTH_URL", "")
	t.Setenv("ICEBERG_CREDENTIAL", "")
	t.Setenv("ICEBERG_TOKEN", token)
	table := lt.NewIceberg(t)
	table.Metadata["properties"] = lt.Object{"s3.secret-access-key": storageKey}
	metadata, err := os.ReadFile(table.Commit(data(t, "1", 0, "a,b")))
	lt.Must(t, err)
	table.Commit(data(t, "2", 0, "never,committed"))
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int) { // As a careless server would.
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"error":{"message":"not for %s%s"}}`, r.Header.Get("Authorization"), r.PostFormValue("client_secret"))
		}
		switch {
		case requests.Add(1) <= failures:
			refuse(http.StatusServiceUnavailable)
		case r.URL.Path == "/api/v1/oauth/tokens" && r.PostFormValue("client_id") == "me" && r.PostFormValue("client_secret") == secret:
			fmt.Fprintf(w, `{"access_token":%q}`, token)
		case r.Header.Get("Authorization") != "Bearer "+token:
			refuse(http.StatusUnauthorized)
		case r.URL.Path == "/api/v1/config":
			fmt.Fprintf(w, `{"defaults":{"prefix":"unused"},"overrides":{"prefix":"in/%s"}}`, r.FormValue("warehouse"))
		case r.URL.Path == "/api/v1/in/prod/namespaces/sales\x1feu/tables/edges":
			fmt.Fprintf(w, `{"metadata":%s,"config":{%s"s3.secret-access-key":%q}}`, metadata, config, storageKey)
		default:
			refuse(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return "iceberg+" + server.URL + "/api/sales.eu.edges?warehouse=prod"
}

func refuseDiscreetly(t *testing.T, kind fault.Kind, address, phrase string) {
	t.Helper()
	_, _, err := lt.Read(t, all, address)
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "hush") {
		t.Errorf("want an error of kind %s with %q and no secret, got %s: %v", kind, phrase, fault.KindOf(err), err)
	}
}

func TestCatalog(t *testing.T) {
	address := serve(t, 1, "")
	plan, err := json.Marshal(lt.Expect(t, "a,b", all, address))
	if err != nil || strings.Contains(string(plan), "hush") || !strings.Contains(string(plan), `"snapshot":"1"`) {
		t.Errorf("the plan is %s, %v", plan, err)
	}
	refuseDiscreetly(t, fault.NoInput, strings.Replace(address, "edges", "nodes", 1), "404")
	t.Setenv("ICEBERG_TOKEN", "hush-wrong")
	refuseDiscreetly(t, fault.Denied, address, "ICEBERG_TOKEN")

	t.Setenv("ICEBERG_TOKEN", "")
	t.Setenv("ICEBERG_CREDENTIAL", "me:"+secret)
	lt.Expect(t, "a,b", all, address)
	t.Setenv("ICEBERG_CREDENTIAL", "me:hush-wrong")
	refuseDiscreetly(t, fault.Denied, address, "401")
}

func TestCatalogThatStaysDown(t *testing.T) {
	refuseDiscreetly(t, fault.Temporary, serve(t, 100, ""), "503")
}

func TestCatalogThatPlansScansItself(t *testing.T) {
	refuseDiscreetly(t, fault.BadData, serve(t, 0, `"scan-planning-mode":"server",`), "scan planning")
}

func TestAddressesWithSecretsAreRefused(t *testing.T) {
	address := serve(t, 0, "")
	for _, wrong := range []string{address + "&token=hush", address + "#hush", strings.Replace(address, "//", "//me:hush@", 1)} {
		refuseDiscreetly(t, fault.Usage, wrong, "ICEBERG_TOKEN")
	}
}
