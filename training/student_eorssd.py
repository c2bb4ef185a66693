# Trains the next `shipped`: the same network, distilled from `large`. See README.md in this folder.
_base_ = "../configs/rdnet/rdnet_shipped_stage4_eorssd.py"

losses = [_base_.bce, _base_.iou, dict(type="FMeasureLoss"), _base_.mae]
model = dict(decode_head=dict(loss_decode=losses))
load_from = "shipped"

# At the student's input size the teacher scores as well on validation, in half the time.
distillation = dict(type="DistillationHook", teachers=["large"], at_own_size=False)
default_hooks = dict(distillation=distillation)

optim_wrapper = dict(type="BFloat16OptimWrapper", optimizer=dict(lr=2e-3))
custom_hooks = [
    dict(type="RisingSizeHook", sides=(224, 256, 288, 352), final_size="input_size"),
    dict(type="EMAHook", momentum=0.004, update_buffers=True, priority=49),
]

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
