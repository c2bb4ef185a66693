# Table V, DAD_3: 5 kernels for every image, and no proportion.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[0].proportion = None
_base_.model.neck[2].update(kernel_sizes=(1, 3, 5, 7, 9), thresholds=())
model = dict(auxiliary_head=None)
