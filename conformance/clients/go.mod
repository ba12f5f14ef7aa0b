module github.com/tokgen/tokgen/conformance/clients

go 1.26.0

require (
	github.com/anthropics/anthropic-sdk-go v1.9.1
	github.com/openai/openai-go v1.12.0
	github.com/sashabaranov/go-openai v1.41.2
	github.com/stretchr/testify v1.12.1
	github.com/tokgen/tokgen v0.0.0
)

require (
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/tidwall/gjson v1.18.0 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.2.1 // indirect
	github.com/tidwall/sjson v1.2.5 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/term v0.48.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

replace github.com/tokgen/tokgen => ../..
