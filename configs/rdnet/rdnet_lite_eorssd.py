# RDNet on MobileNetV3, with a short schedule for a CPU.
_base_ = [
    "../_base_/models/rdnet_lite.py",
    "../_base_/datasets/eorssd_cpu.py",
    "../_base_/schedules/cosine_10e.py",
    "../_base_/default_runtime.py",
]

default_hooks = dict(checkpoint=dict(save_best="S"))
test_evaluator = dict(also=dict(paper=dict(protocol="pysod", size=384)))
