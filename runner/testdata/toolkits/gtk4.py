import gi
gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

said = Gtk.Label(label="Nothing yet")
name, gift = Gtk.Entry(), Gtk.CheckButton(label="Gift")
caption = Gtk.Label(label="Name", mnemonic_widget=name)
buttons = Gtk.Box(spacing=20)
for word in "Keep", "Erase":
    button = Gtk.Button(label=word)
    button.connect("clicked", lambda _, word: said.set_label(f"{word} {name.get_text()} {gift.get_active()}"), word)
    buttons.append(button)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=20, margin_top=60, margin_start=80)
pages = Gtk.Stack()
for text in "First page", "Second page":
    pages.add_child(Gtk.Label(label=text))
for part in caption, name, gift, buttons, said, pages:
    column.append(part)
window = Gtk.Window(title="Order", child=column, titlebar=Gtk.HeaderBar())
window.present()
GLib.MainLoop().run()
