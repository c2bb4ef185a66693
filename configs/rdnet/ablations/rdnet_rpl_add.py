# Table X's "Addition" is Table IV's "w/o RPL": the paper prints the same metrics for both.
_base_ = "rdnet_no_rpl.py"
