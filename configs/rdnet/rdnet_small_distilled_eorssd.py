# The small model, taught by rdnet_large_eorssd once that is exported. `--teacher` names another.
_base_ = "rdnet_small_eorssd.py"

default_hooks = dict(distillation=dict(type="DistillationHook", teachers=["large.safetensors"]))
