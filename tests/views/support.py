from html.parser import HTMLParser
from xml.etree.ElementTree import fromstring

SVG = "{http://www.w3.org/2000/svg}"


def texts(picture):
    return [element.text for element in fromstring(str(picture)).iter(f"{SVG}text")]


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), set()
        self.feed(str(markup))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(attributes)

    def handle_data(self, data):
        self.texts.add(data)
