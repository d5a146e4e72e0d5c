"""Real architectures with a few random weights, so that tests need no download."""

import json
from functools import cache
from pathlib import Path

SAMPLE_CLASS = Path(__file__).parents[2] / "grader/samples/class"
CHAT_TEMPLATE = (
    "{% for message in messages %}<s>{{ message.role }}\n{{ message.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
VOCABULARY = 600
SIZES = {"vocab_size": VOCABULARY, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}


@cache
def sample_rows():
    return [json.loads(line) for line in (SAMPLE_CLASS / "items.jsonl").read_text("utf-8").splitlines()]


def save_encoder(folder, window=64):
    import transformers

    config = transformers.RobertaConfig(num_attention_heads=4, max_position_embeddings=window + 2, **SIZES)
    return _save(folder, transformers.RobertaForMaskedLM, config, window)


def save_chat_model(folder, context=2048):
    import transformers

    config = transformers.LlamaConfig(
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=context,
        # Large enough for the odds to depend visibly on the text.
        initializer_range=0.2,
        **SIZES,
    )
    return _save(folder, transformers.LlamaForCausalLM, config, context)


def _save(folder, architecture, config, longest):
    import tokenizers
    import torch
    import transformers

    pieces = tokenizers.ByteLevelBPETokenizer()
    texts = [row["text"] for row in sample_rows()]
    pieces.train_from_iterator(
        texts, VOCABULARY, show_progress=False, special_tokens=["<s>", "<pad>", "</s>"]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(pieces.to_str()),
        cls_token="<s>",
        pad_token="<pad>",
        sep_token="</s>",
        model_max_length=longest,
        chat_template=CHAT_TEMPLATE,
    ).save_pretrained(folder)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        architecture(config).save_pretrained(folder)
    return folder
