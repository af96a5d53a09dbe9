pools=[]
