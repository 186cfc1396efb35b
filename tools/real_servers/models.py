"""Runs in the speech environment: fetch the three models into the directory given."""

import json
from pathlib import Path
import shutil
import sys

import gguf
from huggingface_hub import hf_hub_download, snapshot_download
from safetensors.torch import load_file

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
WEIGHTS = ["*.json", "*.txt", "model.safetensors"]


def convert(source: Path, target: Path) -> None:
    """Write a Llama-shaped model as GGUF. conda-forge's llama.cpp ships no converter."""
    config = json.loads((source / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((source / "tokenizer.json").read_text())
    vocabulary, special = tokenizer["model"]["vocab"], tokenizer["added_tokens"]
    control = {token["id"] for token in special}
    kinds = [gguf.TokenType.NORMAL, gguf.TokenType.CONTROL]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([kinds[number in control] for number in range(len(vocabulary))])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(source / "model.safetensors").items():
        values = (tensor.half() if tensor.ndim == 2 else tensor.float()).numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, not halves.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2)
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(gguf_name, values.reshape(tensor.shape))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main(home: Path) -> None:
    home.mkdir(parents=True, exist_ok=True)
    for name in (VOICE, f"{VOICE}.json"):
        shutil.copy(hf_hub_download("rhasspy/piper-voices", name), home)
    snapshot_download("openai/whisper-tiny", allow_patterns=WEIGHTS, local_dir=home / "whisper")
    chat = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=WEIGHTS)
    convert(Path(chat), home / "chat.part")
    (home / "chat.part").rename(home / "chat.gguf")


main(Path(sys.argv[1]))
