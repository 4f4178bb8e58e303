from baker.agents.agent import Agent

AGENT = Agent("cline", "Cline", signs=(".cline", ".clinerules"), skills=None)
