"""Starting points for well-known servers. Models are never named here: each server lists its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    name: str
    label: str
    summary: str
    base_url: str
    concurrency: int
    hint: str


HOSTED, OWN = "A paid service", "A server that you run"
PRESETS = {
    preset.name: preset
    for preset in (
        Preset("openai", "OpenAI", HOSTED, "https://api.openai.com/v1", 16, "Needs an API key."),
        Preset(
            "azure",
            "Azure OpenAI",
            HOSTED,
            "https://YOUR-RESOURCE.openai.azure.com/openai/v1",
            16,
            "Put your resource's name in the address. On the next page, the model is your deployment's name.",
        ),
        Preset("openrouter", "OpenRouter", HOSTED, "https://openrouter.ai/api/v1", 16, "Needs an API key."),
        Preset(
            "ollama",
            "Ollama",
            OWN,
            "http://localhost:11434/v1",
            2,
            "Needs no key. Ollama cuts long prompts, so start it with OLLAMA_CONTEXT_LENGTH=16384.",
        ),
        Preset("vllm", "vLLM", OWN, "http://localhost:8000/v1", 32, "Needs a key only if you gave it one."),
        Preset("llama-cpp", "llama.cpp", OWN, "http://localhost:8080/v1", 4, "Give llama-server's address."),
        Preset(
            "other", "Another server", "Any that is OpenAI-compatible", "", 8, "Most addresses end in /v1."
        ),
    )
}
