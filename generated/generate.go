// Package generated holds no code. Each folder in it is a ready-made tokenizer, compiled from
// its publisher's file by the lines below, with that publisher's licence in NOTICE.
package generated

//go:generate go run ../cmd/tokgen generate -o cl100k -sha256 223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7 openai://cl100k_base
//go:generate go run ../cmd/tokgen generate -o o200k -sha256 446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d openai://o200k_base
//go:generate go run ../cmd/tokgen generate -o gpt2 -file-ids -sha256 8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6 hf://openai-community/gpt2
//go:generate go run ../cmd/tokgen generate -o bert_base_uncased -file-ids -sha256 ce64fce797c24f68df90b40a3f74f579b336a493db14bd583fd520ea0d8c9a98 hf://google-bert/bert-base-uncased
//go:generate go run ../cmd/tokgen generate -o all_minilm_l6_v2 -file-ids -sha256 be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037 hf://sentence-transformers/all-MiniLM-L6-v2
//go:generate go run ../cmd/tokgen generate -o t5_small -file-ids -sha256 d2acde0d8d71dd30a711834b07781b9c89feaac33fd332f60507699282740066 hf://google-t5/t5-small
//go:generate go run ../cmd/tokgen generate -o roberta_base -file-ids -sha256 847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e hf://FacebookAI/roberta-base
//go:generate go run ../cmd/tokgen generate -o xlm_roberta_base -file-ids -sha256 a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c hf://FacebookAI/xlm-roberta-base
//go:generate go run ../cmd/tokgen generate -o smollm2 -file-ids -sha256 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c hf://HuggingFaceTB/SmolLM2-135M-Instruct
