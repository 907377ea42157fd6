"""Tiny random encoders and generators with real kinds of tokenizer, and made-up reviews to train them on."""

import itertools

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, PreTrainedTokenizerFast

SENTENCE = "The pasta was great but the service was slow."
THINGS = ["pasta", "service", "wine list", "staff", "screen", "battery life"]
OPINIONS = {"great": "positive", "lovely": "positive", "slow": "negative", "awful": "negative", "average": "neutral"}
PIECES = ["pasta", "wine list", " ", "  ", ". ", "\n", "\xa0", "“", "😀"]  # for texts that are hard to cut into words
PIECES += ["&amp;", "&quot;", "cafe\u0301", "面条", "\u200b"]
CHINESE = "这家店的面条很好吃，但是服务很慢。"  # noqa: RUF001


def record(text, **labels):
    terms = {term.replace("_", " "): label for term, label in labels.items()}
    aspects = [{"start": text.index(t), "end": text.index(t) + len(t), "label": label} for t, label in terms.items()]
    return {"text": text, "aspects": aspects, "exhaustive": True}


def reviews():
    rows = [record(f"The {t} was {o}.", **{t: OPINIONS[o]}) for t, o in itertools.product(THINGS, OPINIONS)]
    for index, (one, two) in enumerate(itertools.permutations(THINGS, 2)):
        first, second = list(OPINIONS)[index % 5], list(OPINIONS)[(index + 2) % 5]
        text = f"The {one} was {first} but the {two} was {second}."
        rows.append(record(text, **{one: OPINIONS[first], two: OPINIONS[second]}))
    return [*rows, record("We came on a Tuesday."), record("I went with my sister.")]


def pairs_record(text, *marks):
    """A record from `(aspect, opinion word)` pairs. A thing is its own topic, and slowness is that of the service."""

    def span(term):
        return (None, None) if term is None else (text.index(term), text.index(term) + len(term))

    opinions = []
    for aspect, word in marks:
        offsets = zip(("start", "end", "opinion_start", "opinion_end"), span(aspect) + span(word), strict=True)
        topic = aspect or ("service" if word.lower() == "slow" else None)
        opinions.append(dict(offsets, label=OPINIONS[word.lower()], topic=topic))
    labels = {aspect: {OPINIONS[word] for other, word in marks if other == aspect} for aspect, _ in marks if aspect}
    aspects = record(text, **{term: found.pop() if len(found) == 1 else None for term, found in labels.items()})
    return aspects | {"opinions": opinions, "opinion_coverage": "all", "topics": THINGS}


def opinion_reviews():
    rows, words = [], list(OPINIONS)
    for index, (one, two) in enumerate(itertools.permutations(THINGS, 2)):
        first, second = words[index % 5], words[(index + 2) % 5]
        rows += [
            pairs_record(f"The {one} was {first} but the {two} was {second}.", (one, first), (two, second)),
            pairs_record(f"The {one} was {first} but {second}.", (one, first), (one, second)),
            pairs_record(f"The {one} with the {two} was {first}.", (one, first), (two, first)),
            pairs_record(f"{second.title()}. The {one} was {first}.", (None, second.title()), (one, first)),
        ]
    rows += [pairs_record(f"{word.title()}.", (None, word.title())) for word in words] * 3
    return rows + [pairs_record("We came on a Tuesday."), pairs_record("I went with my sister.")] * 4


def _tokenizer(kind):
    corpus = [row["text"] for row in reviews()] + [CHINESE, "[positive: negative, neutral.] abcdefghijklmnopqrstuvwxyz"]
    special = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    special |= {"mask_token": "[MASK]", "eos_token": "[END]"}
    options = {"special_tokens": list(special.values()), "show_progress": False}
    if kind == "bert":
        backend = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        backend.normalizer, backend.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        backend.decoder = decoders.WordPiece()
        words = {word for text in corpus for word in text.lower().replace(".", "").split() if word.isascii()}
        letters = sorted({letter for text in corpus for letter in text.lower()} - {" "})
        vocabulary = dict.fromkeys([*special.values(), *sorted(words), *letters, *(f"##{c}" for c in letters)])
        backend.model = models.WordPiece({token: i for i, token in enumerate(vocabulary)}, unk_token="[UNK]")
    elif kind == "xlm-roberta":
        backend = Tokenizer(models.Unigram())
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        backend.train_from_iterator(corpus, trainers.UnigramTrainer(vocab_size=120, unk_token="[UNK]", **options))
    else:
        backend = Tokenizer(models.BPE())
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        backend.train_from_iterator(corpus, trainers.BpeTrainer(vocab_size=360, initial_alphabet=alphabet, **options))
    if kind != "gpt2":
        backend.post_processor = processors.TemplateProcessing(
            single="[CLS] $A [SEP]", pair="[CLS] $A [SEP] $B:1 [SEP]:1", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
        )
    names = ["input_ids", "attention_mask"] + ["token_type_ids"] * (kind == "bert")
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_input_names=names, **special)


def save_backbone(kind, folder, width=32):
    tokenizer = _tokenizer(kind)
    sizes = {"hidden_size": width, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 160}
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 5}
    extra = {"initializer_range": 0.3} if kind == "gpt2" else {"intermediate_size": 2 * width}
    extra |= {"cls_token_id": 2, "sep_token_id": 3} if kind == "modernbert" else {}
    torch.manual_seed(0)
    auto = AutoModelForCausalLM if kind == "gpt2" else AutoModel
    auto.from_config(AutoConfig.for_model(kind, **sizes, **ids, **extra)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
