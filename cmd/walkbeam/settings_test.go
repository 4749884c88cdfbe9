package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func (p *published) expectSettings(want map[string]string) {
	p.t.Helper()
	for name, value := range want {
		if got := string(p.Settings[name]); got != value {
			p.t.Errorf("%s is %s, want %s", name, got, value)
		}
	}
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	config := file(t, "job.yaml", "dim: 3\nwalks: 3\nlength: 3\nlearning_rate: 0.01\nrefine: false\nwindow:\n")
	t.Setenv("WALKBEAM_CONFIG", config)
	t.Setenv("WALKBEAM_DIM", "4")
	t.Setenv("WALKBEAM_WALKS", "4")
	t.Setenv("WALKBEAM_MAX_BAD_ROWS", "2")
	publish(t, "embed", csv(t, "a,b"), "--dim", "5").expectSettings(map[string]string{
		"dim": "5", "walks": "4", "length": "3", "max_bad_rows": "2", "learning_rate": "0.01", "refine": "false", "window": "10",
	})
}

func TestInheritedSettingsThatAJobDoesNotUseAreIgnored(t *testing.T) {
	t.Setenv("WALKBEAM_P", "2")
	t.Setenv("WALKBEAM_HEADER", "true")
	config := file(t, "job.yaml", "q: 3\ndim: 4\n")
	publish(t, "walk", csv(t, "a,b"), "--config", config).expectSettings(map[string]string{"p": "2", "q": "3", "dim": ""})
	publish(t, "embed", file(t, "bare.csv", "a,b\n"), "--config", config, "--method", "deepwalk", "--no-header").
		expectSettings(map[string]string{"p": "1", "q": "1", "dim": "4", "header": `"no"`})
}

func TestTheOutputCanBeInherited(t *testing.T) {
	out := &published{t: t, dir: filepath.Join(t.TempDir(), "out")}
	t.Setenv("WALKBEAM_OUTPUT", out.dir)
	if try(t, "embed", csv(t, "a,b")).expect(t, 0); len(out.vectors()) != 2 {
		t.Error("the table is not where the variable says")
	}
}

func TestMistakesInSettingsNameTheirPlace(t *testing.T) {
	input := csv(t, "a,b")
	for content, phrase := range map[string]string{
		"dim: 4\ndimm: 4": "line 2, dimm", "dim: many": "line 1, dim", "dim: [1, 2]": "one value", "dim: 1\ndim: 2": "already", "- dim": "line 1",
	} {
		refuse(t, 64, []string{"embed", input, "--config", file(t, "job.yaml", content)}, "job.yaml", phrase)
	}
	refuse(t, 64, []string{"embed", input, "--config", "absent.yaml"}, "absent.yaml")
	t.Setenv("WALKBEAM_DIM", "many")
	refuse(t, 64, []string{"embed", input}, "WALKBEAM_DIM")
}

func TestAJSONLogHasOnlyJSON(t *testing.T) {
	input := file(t, "edges.csv", "src,dst,weight,note\na,b,-1,x\n")
	got := try(t, "embed", input, "-o", filepath.Join(t.TempDir(), "out"), "--log-format", "json")
	var levels string
	var record struct {
		Level, Msg string
		ExitCode   int `json:"exit_code"`
	}
	for line := range strings.Lines(got.stderr) {
		must(t, json.Unmarshal([]byte(line), &record))
		levels += record.Level + " "
	}
	if !strings.Contains(levels, "WARN") || !strings.Contains(levels, "INFO") || record.ExitCode != 65 || !strings.Contains(record.Msg, "line 2") {
		t.Errorf("the log is %s", got.stderr)
	}
}

func TestTheManifestTimesEachStage(t *testing.T) {
	var names []string
	for _, timing := range publish(t, "embed", csv(t, "a,b"), "--quiet").Stages {
		names = append(names, timing.Stage)
	}
	if got := strings.Join(names, ", "); got != "Reading, Building the graph, Walking, Counting ids, Training, Refining, Writing" {
		t.Errorf("the stages are %s", got)
	}
}

func TestEachInputOfAConfigFileHasItsOwnColumnsTypesAndFilter(t *testing.T) {
	logins := file(t, "logins.csv", "account,device,ip,ok\n1,7,x,yes\n2,7,y,yes\n3,9,z,no\n")
	payments := file(t, "payments.csv", "payee,payer,amount\n2,1,5\n4,2,0\n")
	config := file(t, "c.yaml", fmt.Sprintf(`src-type: user
walks: 50
inputs:
  - {path: %[1]s, src: account, dst: device, dst-type: device, where: ok=yes}
  - {path: %[1]s, src: account, dst: ip, dst_type: ip, where: [ok=yes, ip!=y]}
  - {path: %[2]s, src: payer, dst: payee, dst-type: user, weight: amount}
`, logins, payments))
	p := publish(t, "embed", "--config", config)
	if got, want := embeddedIDs(t, p.dir), "device:7 ip:x user:1 user:2 user:4"; got != want || p.Edges != 4 || len(p.Inputs) != 3 || !p.Weighted {
		t.Errorf("%d edges over %s, want 4 over %s", p.Edges, got, want)
	}
	if got := try(t, "inspect", "--config", config, "--json"); !strings.Contains(got.stdout, `"edges": 4`) {
		t.Errorf("inspect gave %+v", got)
	}
	if own := publish(t, "walk", csv(t, "a,b"), "--dst-type", "user", "--config", config); own.Nodes != 2 {
		t.Errorf("an input on the command line gives %d nodes", own.Nodes)
	}
	for content, phrase := range map[string]string{
		"inputs: a.csv": "must be a list", "inputs: [{src: a}]": "has no path", "inputs: [{path: a.csv, dim: 3}]": "line 1, dim",
		"inputs: [{path: a.csv, src-type: a, dst-type: b}, b.csv]": "every input has node types", "dim: 3": "at least 1 arg",
	} {
		refuse(t, 64, []string{"embed", "--config", file(t, "c.yaml", content)}, phrase)
	}
}

func TestAnInheritedOutputDoesNotPublishAQuestion(t *testing.T) {
	out := publish(t, "embed", csv(t, "a,b; b,c")).dir
	t.Setenv("WALKBEAM_OUTPUT", out)
	if got := try(t, "similar", out, "a"); !strings.Contains(got.stdout, "neighbor") || strings.Contains(got.stdout, "Wrote") {
		t.Errorf("the question gave %+v", got)
	}
}
