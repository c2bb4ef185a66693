# The optimiser and schedule of the DCPNet paper.
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=1e-4),
    clip_grad=dict(type="value", clip_value=0.5),
)
param_scheduler = [dict(type="MultiStepLR", milestones=[75], gamma=0.1)]
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=90)
