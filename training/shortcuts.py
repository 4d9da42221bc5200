"""Changes to a model in memory that save work and leave its logits as they are."""

from typing import Any

import torch
from transformers.activations import NewGELUActivation


def skip_unread_tokens(model: Any) -> None:
    """These classifiers read the first token alone, so the last layer can drop the others."""
    match model.config.model_type:
        case "bert":
            _keep_first_token(model.bert.encoder.layer[-1].attention.output)
        case "distilbert":
            _keep_first_token(model.distilbert.transformer.layer[-1].sa_layer_norm)
        case "mpnet":
            _keep_first_token(model.mpnet.encoder.layer[-1].attention.LayerNorm)
        case "albert":
            _keep_first_token_on_last_pass(model.albert.encoder, model.config.num_hidden_layers)


def fuse_gelu(model: Any) -> None:
    """ALBERT spells out in eight passes over memory what torch computes in one."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, NewGELUActivation):
                setattr(module, name, torch.nn.GELU(approximate="tanh"))


def _keep_first_token(after_attention: Any) -> None:
    after_attention.register_forward_pre_hook(
        lambda _, inputs: tuple(states[:, :1] for states in inputs)
    )


def _keep_first_token_on_last_pass(encoder: Any, layers: int) -> None:
    """ALBERT's last layer also serves as earlier ones, so its passes have to be counted."""
    passes = 0

    def restart(*_: Any) -> None:
        nonlocal passes
        passes = 0

    def after_attention(_module: Any, _inputs: Any, outputs: Any) -> Any:
        nonlocal passes
        passes += 1
        return (outputs[0][:, :1], *outputs[1:]) if passes == layers else outputs

    encoder.register_forward_pre_hook(restart)
    for group in encoder.albert_layer_groups:
        group.albert_layers[-1].attention.register_forward_hook(after_attention)
