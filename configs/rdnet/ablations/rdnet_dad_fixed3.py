# Table V, DAD_1: 3 kernels for every image, and no proportion.
_base_ = "../rdnet_swin_eorssd.py"

rpl = dict(_base_.rpl, proportion=None)
dad = dict(_base_.dad, kernel_sizes=(1, 3, 5), thresholds=())
model = dict(neck=[rpl, _base_.fce, dad], auxiliary_head=None)
