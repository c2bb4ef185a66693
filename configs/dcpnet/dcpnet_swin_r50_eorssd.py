# DCPNet at full width and by the paper's recipe, with Swin-T in place of PVTv2-B2. For a GPU.
_base_ = "dcpnet_pvt_r50_eorssd.py"

fwbm = dict(_base_.fwbm, in_channels=(768, 2048))
model = dict(
    backbone=dict(
        transformer=dict(model_name="swin_tiny_patch4_window7_224.ms_in22k_ft_in1k"),
    ),
    neck=[fwbm],
    decode_head=dict(in_channels=(96, 192, 384, 512)),
)
train_dataloader = dict(num_workers=8, pin_memory=True, dataset=dict(dataset=dict(in_memory=True)))
optim_wrapper = dict(type="BFloat16OptimWrapper")
