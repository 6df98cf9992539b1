"""Random models in the real formats, small enough to make in a moment."""

import torch
import transformers

from tests import synthetic

WORDS = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    ".",
    "a",
    "the",
    "by",
    "in",
    "##fish",
    *synthetic.THINGS,
    *synthetic.ACTIONS,
    *synthetic.PLACES,
]
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}


def save(folder, model, processor):
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def masked(folder, family="bert"):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(WORDS), initializer_range=0.3, pad_token_id=0, **SIZES
    )
    tokenizer = transformers.BertTokenizer(
        {word: number for number, word in enumerate(WORDS)}, model_max_length=64
    )
    return save(folder, transformers.AutoModelForMaskedLM.from_config(config), tokenizer)


def siglip(folder, keeps_capitals):
    torch.manual_seed(0)
    text = SIZES | {"vocab_size": len(WORDS), "max_position_embeddings": 16}
    vision = SIZES | {"image_size": 32, "patch_size": 16}
    tokenizer = transformers.BertTokenizer(
        {word: number for number, word in enumerate(WORDS)}, do_lower_case=not keeps_capitals
    )
    config = transformers.SiglipConfig(text_config=text, vision_config=vision)
    return save(folder, transformers.SiglipModel(config), tokenizer)


def xclip(folder):
    vision = SIZES | {
        "image_size": 32,
        "patch_size": 16,
        "num_frames": 4,
        "mit_hidden_size": 16,
        "mit_intermediate_size": 16,
        "mit_num_attention_heads": 2,
    }
    config = transformers.XCLIPConfig(
        text_config=SIZES, vision_config=vision, projection_dim=16, prompt_num_attention_heads=2
    )
    processor = transformers.VideoMAEImageProcessorPil(
        size={"shortest_edge": 32}, crop_size={"height": 32, "width": 32}
    )
    return save(folder, transformers.XCLIPModel(config), processor)


def audioset(folder):
    config = transformers.ASTConfig(num_labels=527, max_length=64, **SIZES)
    return save(
        folder,
        transformers.ASTForAudioClassification(config),
        transformers.ASTFeatureExtractor(max_length=64),
    )
