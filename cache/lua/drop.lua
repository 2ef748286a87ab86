drop_partition()
return {}
