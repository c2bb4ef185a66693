# The small model, distilled from rdnet_large_eorssd once that is exported as large.safetensors.
# `--teacher` names another teacher.
_base_ = "rdnet_small_eorssd.py"

default_hooks = dict(distillation=dict(type="DistillationHook", teachers=["large.safetensors"]))
