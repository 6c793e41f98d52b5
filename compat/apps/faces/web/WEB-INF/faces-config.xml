<faces-config xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0"/>
