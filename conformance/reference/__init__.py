"""Builds tokenizers and texts, and records what Hugging Face tokenizers makes of them."""
