from entityrank.qa.merge import quoted

__all__ = ["quoted"]
