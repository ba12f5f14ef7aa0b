module github.com/tokgen/tokgen/examples/wasm

go 1.26.0

require (
	github.com/chromedp/chromedp v0.24.0
	github.com/stretchr/testify v1.12.1
	github.com/tokgen/tokgen v0.0.0
)

require (
	github.com/chromedp/cdproto v0.160.1 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/tokgen/tokgen => ../..
