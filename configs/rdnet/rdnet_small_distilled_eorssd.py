# The small model, distilled from the zoo's `large`. `--teacher` names another teacher.
_base_ = "rdnet_small_eorssd.py"

default_hooks = dict(distillation=dict(type="DistillationHook", teachers=["large"]))
