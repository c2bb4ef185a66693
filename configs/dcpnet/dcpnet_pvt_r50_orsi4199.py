_base_ = "dcpnet_pvt_r50_eorssd.py"

train_dataloader = dict(dataset=dict(dataset=dict(type="ORSI4199Dataset")))
test_dataloader = dict(dataset=dict(type="ORSI4199Dataset"))
