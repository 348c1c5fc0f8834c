package main

import (
	"os"
	"strings"
	"testing"
)

//go:generate go tool cepgen graph ../../examples/theft/rules.ceq --cluster -o ../../docs/cluster.svg

func TestExplainAndGraphShowTheCluster(t *testing.T) {
	f, theft := newFolder(t), absolute("../../examples/theft/rules.ceq")
	f.cepgen("explain", theft).exits(0).mentions("group 1, partitioned by key")
	kept, err := os.ReadFile("../../docs/cluster.svg")
	if err != nil {
		t.Fatal(err)
	}
	if got := f.cepgen("graph", theft, "--cluster").exits(0); got.stdout != string(kept) {
		t.Error("docs/cluster.svg is stale: run go generate ./cmd/cepgen")
	}
}

func TestClusterCommandsRefuseBeforeTheyBuildOrConnect(t *testing.T) {
	t.Setenv("CEPGEN_NATS", "")
	t.Setenv("CEPGEN_TOKEN", "")
	f := newFolder(t, "r.ceq", tinyRules)
	for args, complaint := range map[string]string{
		"worker r.ceq":                                         "name the server with --nats",
		"submit --nats 127.0.0.1:0":                            "name a query file",
		"worker r.ceq --nats 127.0.0.1:0 --namespace *":        "with no rule files",
		"agent r.ceq --nats 127.0.0.1:0 --name a --allow /x":   "cannot go with rule files",
		"worker r.ceq in.jsonl --nats 127.0.0.1:0":             "only an agent takes inputs",
		"tail r.ceq --nats http://127.0.0.1:0":                 "want nats://HOST:PORT",
		"tail r.ceq --nats nats://127.0.0.1:0/subject":         "with no subject",
		"status --nats 127.0.0.1:0 --namespace a.b":            "lower-case letters",
		"agent r.ceq --nats 127.0.0.1:0":                       "needs a --name",
		"agent r.ceq --nats 127.0.0.1:0 --name a --agents b,c": "must include this agent",
		"agent r.ceq --nats 127.0.0.1:0 --name a --agents a,a": "want different names",
		"agent r.ceq --nats 127.0.0.1:0 --name a --replicas 6": "replicas",
		"run r.ceq --cluster 0":                                "cluster",
		"run r.ceq --partitions 2":                             "needs --cluster",
		"run r.ceq --cluster 2 --state s":                      "cannot go with --state",
		"run r.ceq --cluster 2 --report r.html":                "cannot go with --cluster",
		"build r.ceq --cluster":                                "needs --exe",
		"server":                                               "--store",
		"server --store s --listen nowhere":                    `"nowhere" is not \[HOST:\]PORT`,
		"server --store s --listen 0.0.0.0:0 --peers x":        "beyond loopback needs a token",
		"server --store s --listen 0 --peers 127.0.0.1:0":      "go together",
		"server --store s --listen 0 --tls-key k":              "need --tls-cert",
	} {
		f.cepgen(strings.Fields(args)...).exits(2, complaint)
	}
}
