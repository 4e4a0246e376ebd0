package httptool_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/httptool"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// idSchema declares a required id, and a and b of any type.
const idSchema = `{properties: {id: {}, a: {}, b: {}}, required: [id]}`

func compile(t testing.TB, call, schema string) (*httptool.Mapping, []contract.Finding) {
	t.Helper()
	var spec v1alpha1.HTTPCall
	if err := yaml.UnmarshalStrict([]byte(call), &spec); err != nil {
		t.Fatal(err)
	}
	schemaJSON, err := yaml.YAMLToJSON([]byte(schema))
	if err != nil {
		t.Fatal(err)
	}
	return httptool.Compile(&spec, schemaJSON)
}

func mustCompile(t testing.TB, call, schema string) *httptool.Mapping {
	t.Helper()
	mapping, findings := compile(t, call, schema)
	if mapping == nil {
		t.Fatal(findings)
	}
	return mapping
}

func request(mapping *httptool.Mapping, arguments string) (httptool.Request, error) {
	value, err := rawjson.Parse([]byte(arguments))
	if err != nil {
		return httptool.Request{}, err
	}
	return mapping.Request(value)
}
