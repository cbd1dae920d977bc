def render(result, source):
    return ""
