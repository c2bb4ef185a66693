# DCPNet on ORSI-4199, by its paper's recipe for the other two benchmarks.
_base_ = "dcpnet_pvt_r50_eorssd.py"

train_dataloader = dict(dataset=dict(dataset=dict(type="ORSI4199Dataset")))
test_dataloader = dict(dataset=dict(type="ORSI4199Dataset"))
