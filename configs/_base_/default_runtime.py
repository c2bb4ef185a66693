# The runtime of every mmrsod config. It names our hooks, so that mmseg's own train.py and test.py
# use them too. `mmrsod train` and `mmrsod test` add the essential ones to any other config.
custom_imports = dict(
    imports=["mmrsod.models", "mmrsod.datasets", "mmrsod.evaluation", "mmrsod.engine"]
)
default_scope = "mmseg"
env_cfg = dict(cudnn_benchmark=True, dist_cfg=dict(backend="nccl"))
model_wrapper_cfg = dict(type="AnyDeviceDDP")
randomness = dict(seed=0)

default_hooks = dict(
    checkpoint=dict(type="SODCheckpointHook", interval=1, max_keep_ckpts=2),
    guard=dict(type="SODGuardHook"),
    pretrained=dict(type="PretrainedCheckHook"),
    state_dict=dict(type="StateDictHook"),
    ignored_labels=dict(type="IgnoredLabelsHook"),
    loader=dict(type="TrainLoaderHook"),
    sync_bn=dict(type="SyncBNActivationHook"),
    visualization=dict(type="SODPictureHook"),
    dad_bins=dict(type="DADBinHook"),
    logger=dict(type="LoggerHook", interval=20),
)
log_processor = dict(window_size=20, mean_pattern=r".*(loss|time|grad_norm|dad_bin).*")
visualizer = dict(
    type="SegLocalVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")]
)
tta_model = dict(type="SODTTAModel")
load_from = None
resume = False
