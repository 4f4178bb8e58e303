"""recipe -> facts -> render -> units -> merge -> plan -> apply"""
