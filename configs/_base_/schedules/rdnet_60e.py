# The optimiser and schedule of the RDNet paper.
optim_wrapper = dict(type="OptimWrapper", optimizer=dict(type="RMSprop", lr=1e-5, momentum=0.9))
param_scheduler = [dict(type="MultiStepLR", milestones=[40], gamma=0.1)]
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=60)
