drop_contest()
return {}
