// A back office on react-admin, with its defaults: a save waits behind an undo bar for four seconds.
import { createRoot } from 'react-dom/client';
import {
  Admin, AutocompleteInput, BooleanInput, Create, Datagrid, DeleteButton, Edit, EditButton, FileField, FileInput, List,
  ReferenceInput, Resource, SearchInput, SelectInput, SimpleForm, TextField, TextInput, required,
} from 'react-admin';
import jsonServerProvider from 'ra-data-json-server';

const PostList = () => (
  <List filters={[<SearchInput source="q" alwaysOn />]}>
    <Datagrid rowClick={false}>
      <TextField source="id" />
      <TextField source="title" />
      <TextField source="status" />
      <EditButton />
      <DeleteButton mutationMode="pessimistic" />
    </Datagrid>
  </List>
);

const PostForm = () => (
  <SimpleForm>
    <TextInput source="title" validate={required()} />
    <SelectInput source="status" choices={['draft', 'live']} />
    <ReferenceInput source="authorId" reference="authors"><AutocompleteInput /></ReferenceInput>
    <BooleanInput source="pinned" />
    <FileInput source="cover"><FileField source="src" title="title" /></FileInput>
  </SimpleForm>
);

createRoot(document.getElementById('root')).render(
  <Admin dataProvider={jsonServerProvider('/api')} title="Back office" disableTelemetry>
    <Resource name="posts" list={PostList} edit={<Edit><PostForm /></Edit>} create={<Create><PostForm /></Create>} />
    <Resource name="authors" />
  </Admin>,
);
