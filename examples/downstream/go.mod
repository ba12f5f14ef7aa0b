module example.com/downstream

go 1.26.0

tool github.com/tokgen/tokgen/cmd/tokgen

require (
	github.com/stretchr/testify v1.12.1
	github.com/tokgen/tokgen v0.0.0
)

require (
	github.com/andybalholm/brotli v1.3.0 // indirect
	github.com/dave/jennifer v1.7.1 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/mmcloughlin/avo v0.6.0 // indirect
	github.com/parquet-go/bitpack v1.0.3 // indirect
	github.com/parquet-go/parquet-go v0.32.1 // indirect
	github.com/pierrec/lz4/v4 v4.1.33 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/term v0.48.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

// Only because this example lies in tokgen's own checkout. In your module, "go get -tool"
// writes the lines above and there is no replace.
replace github.com/tokgen/tokgen => ../..
